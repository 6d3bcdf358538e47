"""Probe a scikit-learn estimator for the ways in which held-out rows can still reach it.

Cross-validation refits a pipeline in every fold, so its steps cannot leak unless they get round
that: by staying fitted, by learning from the batch to be predicted, or by reading other data.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing as take

from radcheck.errors import InputError
from radcheck.findings import AuditResult, Finding, NotAssessed, Severity
from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.copula import average_ranks

_ROWS_ALONE = 8
_BEYOND_CHANCE = 4.5
"""In standard errors. A model fitted to noise passes it about once in 100,000 runs."""

_TEXTS = {
    "leak-preprocessing": (
        "A step that learns from held-out rows.",
        "Those rows help to transform themselves, which a new patient cannot do.",
        "Learn every statistic in `fit`, and give cross-validation the step unfitted.",
    ),
    "leak-selection": (
        "A step that has seen the held-out labels.",
        "The score is too high, and can be high when there is nothing to learn.",
        "Use only the `y` that is passed to `fit`, and give cross-validation the step unfitted.",
    ),
    "leak-overlap": (
        "Rows, or patients, on both sides of a fold.",
        "The model is tested on what it has learned.",
        "Split by patient, as GroupKFold or StratifiedGroupKFold does.",
    ),
}


def probe_pipeline(
    estimator: Any, X: Any, y: Any, cv: Any = None, groups: Any = None
) -> AuditResult:
    """The estimator is cloned, and fitted twice for each fold at most."""
    if not hasattr(estimator, "fit") or isinstance(estimator, type):
        raise InputError(f"Expected a scikit-learn estimator, not {estimator!r:.60}.")
    X, y = X if hasattr(X, "shape") else np.asarray(X), y if hasattr(y, "shape") else np.asarray(y)
    folds = list(
        check_cv(cv, y, classifier=is_classifier(estimator)).split(
            X, y, *[groups] * _takes_groups(cv)
        )
    )
    seen = [
        *_overlap(folds, groups),
        *_fitted_on_every_row(estimator, X, y),
        *_depends_on_the_batch(estimator, X, y, *folds[0]),
    ]
    can_predict = hasattr(estimator, "predict")
    if can_predict and not seen:
        seen += _skilled_on_noise(estimator, X, y, folds)
    findings = tuple(
        Finding(rule, Severity.ERROR, (), count, message, *_TEXTS[rule][1:])
        for rule, count, message in seen
    )
    skipped = () if can_predict else (NotAssessed("leak-selection", "It ends in no predictor."),)
    done = {each.rule for each in (*findings, *skipped)}
    return AuditResult(
        source=type(estimator).__name__,
        rows=X.shape[0],
        columns=X.shape[1] if X.ndim > 1 else 1,
        findings=findings,
        passed=tuple(rule for rule in _TEXTS if rule not in done),
        not_assessed=skipped,
        about={rule: (texts[0], ()) for rule, texts in _TEXTS.items()},
    )


Seen = Iterator[tuple[str, int, str]]


def _takes_groups(cv: Any) -> bool:
    """The others warn when they are given any."""
    return hasattr(cv, "get_metadata_routing") and bool(
        cv.get_metadata_routing().consumes("split", ["groups"])
    )


def _overlap(folds: list[tuple[Integers, Integers]], groups: Any) -> Seen:
    who, noun = (None, "rows") if groups is None else (np.asarray(groups), "patients")
    pairs = folds if who is None else [(who[train], who[test]) for train, test in folds]
    if shared := set().union(*(set(train.tolist()) & set(test.tolist()) for train, test in pairs)):
        yield "leak-overlap", len(shared), f"{len(shared)} {noun} are on both sides of a fold."


def _output(fitted: Any, X: Any) -> Floats:
    methods = ("decision_function", "predict_proba", "predict", "transform")
    values = getattr(fitted, next(name for name in methods if hasattr(fitted, name)))(X)
    values = np.asarray(values.toarray() if hasattr(values, "toarray") else values)
    return values.reshape(len(values), -1)


def _same(a: Floats, b: Floats) -> bool:
    if a.shape != b.shape or a.dtype.kind not in "fiub":
        return np.array_equal(a, b)
    # Single precision sums in another order for another size of batch.
    scale = np.nanmax(np.abs(a.astype(float)), initial=0)
    return np.allclose(a, b, rtol=0, atol=1e-5 * scale, equal_nan=True)


def _depends_on_the_batch(estimator: Any, X: Any, y: Any, train: Integers, test: Integers) -> Seen:
    fitted = clone(estimator).fit(take(X, train), take(y, train))
    together = _output(deepcopy(fitted), take(X, test))
    if not _same(together, _output(deepcopy(fitted), take(X, test))):
        raise InputError("The fitted estimator gives two answers for the same rows. Set its seed.")
    # In twos, since a single row has no spread to be scaled by.
    pairs = [np.arange(at, at + 2) for at in range(0, min(_ROWS_ALONE, len(test) - 1), 2)]
    if not all(_same(together[pair], _output(fitted, take(X, test[pair]))) for pair in pairs):
        message = "A held-out row's result changes with the rows that are predicted beside it."
        yield "leak-preprocessing", len(test), message


def _fitted_on_every_row(estimator: Any, X: Any, y: Any) -> Seen:
    """A frozen step may come from other data. It leaks if fitting to these rows gives it again."""
    steps = estimator.steps if isinstance(estimator, Pipeline) else [("the estimator", estimator)]
    for at, (name, step) in enumerate(steps):
        if isinstance(step, BaseEstimator) and clone(step) is step and hasattr(step, "estimator"):
            given = clone(estimator[:at]).fit_transform(X, y) if at else X
            every, half = np.arange(len(y)), np.arange(0, len(y), 2)
            if _refits_alike(step, given, y, every, every) and not _refits_alike(
                step, given, y, half, half
            ):
                ignores_y = _refits_alike(step, given, y, every, np.roll(every, len(y) // 3))
                rule = "leak-preprocessing" if ignores_y else "leak-selection"
                yield rule, len(y), f"The frozen step {name!r} was fitted on all {len(y)} rows."


def _refits_alike(frozen: Any, X: Any, y: Any, rows: Integers, labels: Integers) -> bool:
    refitted = clone(frozen.estimator).fit(take(X, rows), take(y, labels))
    return _same(_output(frozen, X), _output(refitted, X))


def _skilled_on_noise(
    estimator: Any, X: Any, y: Any, folds: list[tuple[Integers, Integers]]
) -> Seen:
    """With the features dealt out to other rows, only knowledge of the labels gives any skill."""
    shuffled = take(X, np.random.default_rng(0).permutation(len(y)))
    if hasattr(shuffled, "set_axis"):
        shuffled = shuffled.set_axis(X.index)
    labels = np.asarray(y).reshape(len(y), -1)[:, 0]
    truth = np.unique(labels, return_inverse=True)[1].astype(float)
    truth = (truth == truth.max()).astype(float) if is_classifier(estimator) else truth
    total = variance = 0.0
    for train, test in folds:
        fitted = clone(estimator).fit(take(shuffled, train), take(y, train))
        score = np.unique(_output(fitted, take(shuffled, test))[:, -1], return_inverse=True)[1]
        a, b = (average_ranks(v) - (len(test) + 1) / 2 for v in (score.astype(float), truth[test]))
        total += float(a @ b)
        variance += float((a @ a) * (b @ b)) / max(len(test) - 1, 1)
    # Two folds train on each other's rows, which can double the variance of their sum.
    repeats = sum(len(test) for _, test in folds) / len(y)
    if variance and (z := total / math.sqrt(2 * variance * max(repeats, 1))) > _BEYOND_CHANCE:
        message = (
            f"With the features shuffled, it still predicts the held-out labels (z = {z:.1f})."
        )
        yield "leak-selection", len(y), message
