"""The evaluation set that a model watches while it is fitted."""

from __future__ import annotations

from typing import Any

from radcheck.trace.adapters import metrics
from radcheck.trace.record.influences import (
    Choice,
    Fit,
    Place,
    Prediction,
    Score,
    only,
    overlap,
)
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import (
    Call,
    Origin,
    Seen,
    safely,
)

BOOSTERS = {"xgboost", "lightgbm", "catboost"}
_WATCHED = ("eval_set", "evals", "valid_sets", "eval_X", "validation_data")


def note(run: Run, call: Call, model: Any, fit: Fit) -> None:
    given = {name.rpartition("__")[2]: each for name, each in call.keywords.items()}
    if not (sets := _watched(run, call, given)):
        return
    # XGBoost and CatBoost stop by the last set. The log is of interest for any that is held out.
    watched = sets[-1]
    if _stops_early(model.steps[-1][1] if hasattr(model, "steps") else model, given):
        run.choices.append(
            choice := Choice(call.place, "early stopping", watched.rows, rule="leak-tuning")
        )
        fit.inputs |= {choice}
    watched = next((each for each in sets[::-1] if not overlap(each.rows, fit.rows)), watched)
    fit.watched = Prediction(call.place, fit.what, watched.rows, fit, watched.known.everything)
    if log := call.get(None, "evals_result"):
        run.tags.set(log.value, history(run, call.place, fit.watched))


def _watched(run: Run, call: Call, given: dict[str, Seen]) -> list[Seen]:
    """The tables on which a model is scored after each round."""
    sets = next((given[name] for name in _WATCHED if name in given), None)
    if sets is None and call.name == "train":
        sets = next((each for each in call.arguments[2:] if isinstance(each.value, list)), None)

    def tables(seen: Seen) -> list[Seen]:
        if len(seen.rows) or not isinstance(seen.value, list | tuple):
            return [seen] * bool(len(seen.rows))
        parts = run.tags.elements(seen)
        is_a_pair = isinstance(seen.value, tuple) and seen is not given.get("eval_X")
        return [table for part in (parts[:1] if is_a_pair else parts) for table in tables(part)]

    return tables(sets) if sets else []


def history(run: Run, place: Place, watched: Prediction) -> Origin:
    predicted = Origin(frozenset([watched]), watched.rows)
    log = metrics.record(run, place, "the training log", predicted, None, is_plain=False)
    only(Score, log)[0].is_of_a_search = True
    return Origin(log)


def _stops_early(model: Any, given: dict[str, Seen]) -> bool:
    if hasattr(model, "get_all_params"):  # CatBoost keeps its best round unless told not to.
        settings = model.get_all_params()
        return bool(settings.get("use_best_model") or settings.get("od_type"))
    if type(model).__module__.startswith(tuple(BOOSTERS)):
        best = safely(model, "best_iteration_") or safely(model, "best_iteration")
        return best is not None and (best > 0 or type(model).__module__.startswith("xgboost"))
    callbacks = given["callbacks"].value if "callbacks" in given else ()
    return any("Stop" in type(each).__name__ for each in callbacks or ())
