"""What a fitted transformer or a sampler does to the rows that it is given."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from radcheck.trace.adapters import numpy_arrays
from radcheck.trace.record.influences import (
    Fit,
    Kind,
    Statistic,
)
from radcheck.trace.record.row_hashes import match_rows
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import (
    CONTAINERS,
    Call,
    Origin,
    Seen,
    is_rewritten,
    safely,
)

# They learn at most which levels or columns there are.
LEARNS_NOTHING = re.compile(
    r"(OneHot|Ordinal|Label)Encoder|(Label|MultiLabel)?Binarizer|Normalizer|PolynomialFeatures"
    r"|FunctionTransformer|HashingVectorizer|DictVectorizer|FeatureHasher|MissingIndicator"
    r"|\w+RandomProjection|RBFSampler|AdditiveChi2Sampler"
)


def transformed(run: Run, call: Call, model: Any, fit: Fit, data: Seen) -> Origin:
    source = run.table(data)
    origin = source.copy(influences=source.everything | fit.inputs, columns={})
    is_taught = fit.labels is not None
    for step in _steps_that_learn(model, data.value):
        kind = Kind.SELECTION if hasattr(step, "get_support") else Kind.VALUE
        origin.influences |= {
            run.statistic(fit.place, type(step).__name__, fit.rows, kind, is_learned=is_taught)
        }
    if call.result is data.value:
        source.become(origin)
    return origin


def _steps_that_learn(model: Any, data: Any) -> list[Any]:
    for name in ("transformers_", "steps", "transformer_list"):
        if isinstance(parts := getattr(model, name, None), CONTAINERS):
            return [step for part in parts for step in _steps_that_learn(part[1], None)]
    kind = type(model).__name__
    if isinstance(model, str | None) or LEARNS_NOTHING.fullmatch(kind):
        return []
    if kind.endswith("Imputer"):
        is_numeric = data is not None and np.asarray(data).dtype.kind in "iuf"
        finds_gaps = (
            not is_numeric or not np.isnan(model.missing_values) or np.isnan(np.asarray(data)).any()
        )
        return [model] * bool(finds_gaps and getattr(model, "strategy", "") != "constant")
    if hasattr(model, "get_support"):
        return [] if np.all(model.get_support()) else [model]
    if not is_rewritten(safely(model, "transform")):
        return [model]
    # The script's own step has learned something if it holds more than its settings.
    state = set(vars(model)).difference(model.get_params() if hasattr(model, "get_params") else ())
    return [model] * bool(state - {"n_features_in_", "feature_names_in_", "is_fitted_"})


def resampled(run: Run, call: Call, sampler: Seen) -> None:
    data, (table, *_) = call.get(0, "X"), call.result
    assert data
    source = run.table(data)
    assert source.rows is not None
    name = type(sampler.value).__name__
    picked = getattr(sampler.value, "sample_indices_", None)
    rows = match_rows(run, table, data.value, source) if picked is None else source.rows[picked]
    is_new = ~np.isin(rows, source.rows)
    rows[is_new] = run.sources.new_rows(int(is_new.sum()))
    origin = numpy_arrays.with_rows(run, Call(call.place, name, "", table, []), source, rows)
    if is_new.any():
        both = np.concatenate([source.rows, rows[is_new]])
        origin.influences |= {Statistic(call.place, name, both, Kind.SYNTHETIC)}
    elif not np.isin(source.rows, rows).all():
        origin.influences |= {Statistic(call.place, name, source.rows, Kind.THINNED)}
    for each in call.result:
        run.tags.set(each, origin.copy())
