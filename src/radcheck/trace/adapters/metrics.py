"""Recognise a score, whether a library's or written by hand, and a choice made by scores."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from radcheck.trace.adapters.effects import PRODUCTS
from radcheck.trace.record.influences import (
    NO_ROWS,
    NONE,
    Choice,
    Fit,
    Influence,
    Influences,
    Kind,
    Place,
    Prediction,
    Ranking,
    Rows,
    Score,
    Statistic,
    distinct,
    has_copies,
    only,
    overlap,
    scores_in,
)
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import (
    CONTAINERS,
    Call,
    Origin,
    Seen,
    dimensions,
    is_frame,
    length,
    safely,
)

_METRIC_MODULES = re.compile(
    r"sklearn\.calibration|imblearn\.metrics"
    r"|sksurv\.metrics|lifelines\.utils\.concordance|statsmodels\.tools\.eval_measures"
    r"|radcheck\.reference\.(discrimination|calibration|utility|survival\.pairs)"
)
_PICKS = {"max", "min", "amax", "amin", "nanmax", "nanmin"}
_POINTS_AT = {"argmax", "argmin", "nanargmax", "nanargmin", "idxmax", "idxmin"}
_SORTS = {"sorted", "sort", "argsort", "sort_values", "nlargest", "nsmallest"}
_TAKES_THE_TOP = {"nlargest", "nsmallest", "most_common", "heappop"}
_OPTIMISES = re.compile(
    r"\w*(minim|maxim|optim)i[sz]e\w*|fmin\w*|brute|differential_evolution|dual_annealing"
)
_CURVES = {"roc_curve", "precision_recall_curve", "det_curve"}
_COMPARES = {"Eq", "NotEq", "Sub", "eq", "ne", "equal", "subtract", "sub"}
_DESCRIBES = {"crosstab", "pearsonr", "spearmanr", "corrcoef", "kendalltau", "somersd"}


def follow(run: Run, call: Call) -> Any:
    if call.package == "optuna" and call.owner and call.name in ("optimize", "tell"):
        return _study(run, call, call.owner)
    if call.name == "reduce" and (picks := safely(call.value(0), "__name__")) in _PICKS:
        return _picked(run, replace(call, name=picks, arguments=call.arguments[1:]))
    if call.name in _TAKES_THE_TOP and call.package != "pandas":
        counts = [each.value for each in call.arguments if isinstance(each.value, int)]
        held = [each for each in call.operands if not isinstance(each.value, int)]
        name = "max" if counts == [1] or call.name == "heappop" else "sorted"
        return _picked(run, replace(call, name=name, arguments=held, owner=None))
    if call.name in _PICKS or call.name in _POINTS_AT or call.name in ("sorted", "sort", "argsort"):
        return _picked(run, call)
    if not is_a_metric(call) or (call.owner and call.owner.origin):
        return NotImplemented
    if is_called_by_a_library():
        return None
    for each in call.operands:
        if isinstance(each.value, list) and each.value:
            run.table(each)
    data = [each for each in call.operands if len(each.rows) and not each.known.is_summary]
    if len(data) < 2:
        return _of_unknown_rows(run, call)
    origins = [each.known for each in data]
    if not any(only(Prediction, each.everything) for each in origins):
        origins = [as_prediction(call.place, each, is_scored=True) for each in data]
    predicted = [each for each in origins if only(Prediction, each.everything)]
    # With no model in sight, a marker is being scored as it is.
    origin = predicted[-1] if predicted else max(origins[1:], key=lambda o: len(o.everything))
    rest = run.tags.influences(*(each for each in call.operands if each not in data))
    influences = record(run, call.place, call.name, origin.adding(rest), call.result)
    parts = call.result if isinstance(call.result, tuple) else ()
    # A curve's thresholds are only predictions. To read it at a fixed one is no choice.
    thresholds = parts[-1] if parts and call.name in _CURVES else None
    for part in parts:
        if length(part) or isinstance(part, float):
            run.tags.set(part, run.summary(part, NONE if part is thresholds else influences))
    return Origin() if thresholds is not None else run.summary(call.result, influences)


def is_called_by_a_library() -> bool:
    """Inside a pipeline or a search, the script's own steps get rows that were not followed."""
    modules = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(None))
    return any(name.startswith(("sklearn.", "imblearn.")) for name in modules)


def _of_unknown_rows(run: Run, call: Call) -> Any:
    """A score must never go unrecorded, or another could cover for it."""
    vectors = [e for e in call.operands if length(e.value) or isinstance(e.value, list)]
    if len(vectors) < 2 or scores_in(given := run.tags.influences(*call.operands)):
        return NotImplemented
    unseen = run.unknown(f"{call.name} is given values whose rows were not followed")
    run.scores.append(score := Score(call.place, call.name, NO_ROWS, (), given | unseen))
    return run.summary(call.result, frozenset([score]))


def is_a_metric(call: Call) -> bool:
    if call.module.startswith("sklearn.metrics"):
        metrics = sys.modules["sklearn.metrics"]
        # Distances and clusterings compare rows, and `get_scorer` only makes a scorer.
        others = (hasattr(part, call.name) for part in (metrics.pairwise, metrics.cluster))
        is_public = call.name in metrics.__all__ or call.name == "from_predictions"
        return is_public and not any(others)
    return bool(_METRIC_MODULES.match(call.module))


def record(
    run: Run, place: Place, metric: str, predicted: Origin, value: Any, *, is_plain: bool = True
) -> Influences:
    """The influences of a new score."""
    rows, influences = NO_ROWS if predicted.rows is None else predicted.rows, predicted.everything
    predictions = tuple(only(Prediction, influences))
    applied = influences.difference(predictions)
    # Another bootstrap sample or training batch adds nothing, and thousands would fill memory.
    repeats = predictions and (predictions[-1].is_of_training or has_copies(rows))
    if repeats and (earlier := run.latest_scores.get((place, metric, predictions))):
        return frozenset([earlier])
    number = float(value) if isinstance(value, float | np.floating) else None
    score = Score(place, metric, rows, predictions, applied, is_plain, value=number)
    run.scores.append(score)
    run.latest_scores[place, metric, predictions] = score
    run.on_score()
    return frozenset([score])


def as_prediction(place: Place, seen: Seen, *, is_scored: bool = False) -> Origin:
    """A vector that was computed from other rows alone is the prediction of a hand-made model."""
    origin = seen.known
    if origin.rows is None or origin.is_summary or not origin.influences or is_frame(seen.value):
        return origin
    if dimensions(seen.value) > 1 or only(Prediction, origin.influences):
        return origin
    learned = [each for each in origin.influences if _could_be_a_model(each)]
    # A line that has also seen these rows is training on them, batch by batch.
    training = {each.place for each in learned if overlap(each.rows, origin.rows)}
    parts = [each for each in learned if each.place not in training]
    if not parts and is_scored:
        parts = [each for each in learned if isinstance(each, Statistic) and each.is_learned]
    if not parts:
        return origin
    last = max(parts, key=lambda each: each.when)
    rows = distinct(np.concatenate([each.rows for each in parts]))
    fit = Fit(last.place, last.what, rows, origin.influences.difference(parts), str(last.place))
    fit.made_from = origin.influences
    cut_offs = [each for each in parts if isinstance(each, Choice)]
    return origin.copy(
        influences=frozenset([Prediction(place, fit.what, origin.rows, fit), *cut_offs])
    )


def compare(call: Call, aligned: list[Seen], result: Origin) -> dict[Seen, Origin]:
    """Note in `result` that predictions have met outcomes. Returns those that were hand-made."""
    result.is_compared = any(each.known.is_compared for each in aligned)
    result.is_sliced = any(each.known.is_sliced for each in aligned)
    if len(aligned) < 2 or not any(e.known.everything for e in aligned):
        return {}
    if dimensions(call.result) != 1:  # A network's output is often a column, or one for each class.
        kinds = {bool(only(Prediction, each.known.influences)) for each in aligned}
        result.is_compared |= call.name in _COMPARES and kinds == {True, False}
        return {}
    # A step of an iterative fit, on a vector of weights that began as zeros, predicts nothing.
    is_a_step = any(each.known.is_summary for each in aligned)
    result.is_summary |= is_a_step and any(each.known.is_blank for each in aligned)
    compares = call.name in _COMPARES and not is_a_step
    made = {each: as_prediction(call.place, each) for each in aligned if compares}
    kinds = {bool(only(Prediction, made.get(each, each.known).influences)) for each in aligned}
    result.is_compared |= kinds == {True, False}
    return made


def note_slicing(result: Origin, by: Influences) -> None:
    """`risk[y == 1]` and `y[risk > cut]` both set predictions against outcomes."""
    if only(Prediction, by) and not only(Prediction, result.influences):
        result.influences |= by
    result.is_sliced |= bool(only(Prediction, result.influences))


def by_hand(run: Run, call: Call, data: list[Seen]) -> Influences | None:
    """A summary of predictions that have been compared with something is a score."""
    predicted = [each for each in data if only(Prediction, each.known.influences)]
    if call.name in PRODUCTS and any(dimensions(each.value) > 1 for each in data):
        return None  # A gradient.
    if not predicted or predicted[0].known.is_summary or is_frame(predicted[0].value):
        return None
    origin = predicted[0].known.adding(run.tags.influences(*predicted))
    is_plain = (origin.is_compared and not origin.is_sliced) or (
        call.name in _DESCRIBES and len(data) > len(predicted)
    )
    if not (is_plain or origin.is_compared or origin.is_sliced or len(data) > len(predicted)):
        return None
    if len(predicted) > 1:
        origin.rows = np.concatenate([each.rows for each in predicted])
    return record(run, call.place, call.name, origin, call.result, is_plain=is_plain)


def counted(run: Run, place: Place, influences: Influences) -> Influences:
    """A count that depends on predictions one by one, as in `if guess == truth: right += 1`."""
    predictions = tuple(only(Prediction, influences))
    if not predictions:
        return influences
    if earlier := run.latest_scores.get((place, "a count", predictions)):
        return frozenset([earlier])
    rows = np.concatenate([each.rows for each in predictions])
    return record(run, place, "a count", Origin(influences, rows), None, is_plain=False)


def decide(run: Run, call: Call, *, stops: bool) -> Origin | None:
    """`if score > best:`, or trying again until a score is good enough."""
    left, right = (frozenset(only(Score, run.tags.influences(each))) for each in call.arguments)
    among = left | right
    if stops and among and not (left and right):
        tried = (each for each in run.scores[-100:] if each.place == min(among, key=id).place)
        among = frozenset(each for each in tried if each.predictions)
    elif not (left and right) or left == right:
        return None
    return (
        Origin(frozenset([_choose(run, call.place, "a comparison", among)]))
        if len(among) > 1
        else None
    )


def optimised(run: Run, call: Call, returned: Influences) -> Influences:
    """An optimiser whose objective is a held-out score is a search."""
    scores = frozenset(each for each in only(Score, returned) if each.predictions)
    if not _OPTIMISES.fullmatch(call.name) or len(scores) < 2:
        return NONE
    choice = _choose(run, call.place, call.name, scores)
    if len({each.fit for score in scores for each in score.predictions}) > 1:
        choice.rule = "leak-tuning"
    return frozenset([choice])


def weighed_unseen(run: Run, call: Call, scores: list[Score]) -> Influences:
    """Code out of sight that asked for several scores may have picked by them, as a tuner does.

    Unless its name says so, that matters only if a later model uses what it returns.
    """
    among = frozenset(each for each in scores if each.predictions)
    if len(among) < 2 or (named := optimised(run, call, among)):
        return NONE if len(among) < 2 else named | among
    return frozenset([Choice(call.place, call.name, _rows_of(among), among, "leak-tuning")])


def _study(run: Run, call: Call, study: Seen) -> None:
    """Optuna keeps its winner in the study, so all that is read from the study has been chosen."""
    told = run.tags.influences(*call.operands).union(*(e.everything for e in call.returned))
    scores = frozenset(only(Score, told))
    for earlier in only(Choice, study.known.influences):
        run.choices.remove(earlier)
    chosen = optimised(run, replace(call, name="optimize"), scores)
    if call.name == "optimize" and not call.returned:
        chosen = run.unknown(
            "the trials run in other threads", advice="Use n_jobs=1 to trace them."
        )
    run.tags.set(study.value, Origin(scores | chosen))


def ranked(run: Run, call: Call, table: Seen) -> Influences:
    """What sorting a table, or taking its top, adds to its influences."""
    origin = table.known
    if call.name in ("head", "tail"):
        return first_of_ranking(run, origin.influences, call.value(0, "n", default=5) - 1)
    if call.name not in _SORTS:
        return NONE
    by = call.value(0, "by") if call.name == "sort_values" else call.value(1, "columns")
    by = by[0] if isinstance(by, list) else by
    scores = only(Score, origin.columns.get(by, origin.everything))
    ranking = _ranking(call, scores)
    takes_one = call.name != "sort_values" and call.value(0, "n") == 1
    return first_of_ranking(run, ranking, 0) if takes_one else ranking


def first_of_ranking(run: Run, influences: Influences, key: object) -> Influences:
    if not isinstance(key, int | np.integer) or key not in (0, -1):
        return NONE
    return frozenset(_choose(run, e.place, e.what, e.among) for e in only(Ranking, influences))


def point_on_a_curve(run: Run, place: Place, curve: Seen, picked: Influences) -> Influences:
    """`thresholds[sensitivity >= 0.9]`, but not a sensitivity that is read off the curve."""
    scores = [each for each in only(Score, picked) if each.what in _CURVES]
    is_a_rate = dimensions(curve.value) == 1 and only(Score, curve.known.influences)
    is_chosen = any(isinstance(each, Choice) for each in picked)
    if len(scores) != 1 or is_a_rate or is_chosen:
        return NONE
    return frozenset([_choose(run, place, "a point on the curve", frozenset(scores))])


def _picked(run: Run, call: Call) -> Any:
    key, own = call.get(None, "key"), run.tags.get(call.result)
    if not call.operands:
        return NotImplemented
    first = call.operands[0]
    is_of_scores = only(Score, first.known.everything) and not only(
        Prediction, first.known.everything
    )
    if first.is_data and length(first.value) and not key and not is_of_scores:
        return NotImplemented
    if key and call.returned:
        weighed = NONE.union(*(each.everything for each in call.returned))
    elif key:
        weighed = run.tags.influences(key.owner or call.operands[0])
    else:
        weighed = NONE.union(
            *(_weighed(run, each) for each in call.operands), *(e.everything for e in call.returned)
        )
    scores = only(Score, weighed)
    tainted = [each for each in call.arguments if only(Score, run.tags.influences(each))]
    is_a_bound = len(call.arguments) > 1 and call.module == "builtins" and len(tainted) < 2
    if call.name in _SORTS:
        added = _ranking(call, scores) | weighed.difference(scores)
    elif scores and not is_a_bound and (_are_several(scores) or call.name in _POINTS_AT or key):
        added = frozenset([choice := _choose(run, call.place, call.name, frozenset(scores))])
        choice.is_only_a_value = call.name in _PICKS and not (key or isinstance(call.result, tuple))
    else:
        added = weighed
    if call.result is None and call.owner:
        run.tags.set(call.owner.value, call.owner.known.adding(added))
        return None
    added |= first.known.everything if not own else NONE
    added |= frozenset(scores[:1] if not (own or key) and call.name in _PICKS else ())
    if own:
        return own.adding(added)
    return run.summary(call.result, added) if added else None


def _weighed(run: Run, seen: Seen) -> Influences:
    """Tuples are compared by their first elements."""
    if not isinstance(seen.value, CONTAINERS):
        return run.tags.influences(seen)
    elements = run.tags.elements(seen)
    firsts = [
        run.tags.elements(e)[0] if isinstance(e.value, tuple) and e.value else e for e in elements
    ]
    return run.tags.influences(*firsts) | seen.known.influences


def _ranking(call: Call, scores: list[Score]) -> Influences:
    if not _are_several(scores):
        return NONE
    return frozenset([Ranking(call.place, call.name, _rows_of(scores), frozenset(scores))])


def _choose(run: Run, place: Place, what: str, among: frozenset[Score]) -> Choice:
    rows = _rows_of(among)
    for earlier in run.choices[-5:]:
        # To keep the best so far is one choice, however many candidates it meets.
        is_alike = (earlier.place, earlier.what) == (place, what) and earlier.among & among
        if is_alike and np.array_equal(earlier.rows, rows):
            earlier.among |= among
            return earlier
    run.choices.append(choice := Choice(place, what, rows, among))
    if any(each.is_of_a_search for each in among):
        choice.rule = "leak-tuning"
    return choice


def _are_several(scores: list[Score]) -> bool:
    return len(scores) > 1 or any(each.is_of_a_search for each in scores)


def _rows_of(scores: Iterable[Score]) -> Rows:
    return distinct(np.concatenate(list({id(each.rows): each.rows for each in scores}.values())))


def _could_be_a_model(each: Influence) -> bool:
    is_statistic = isinstance(each, Statistic) and each.kind in (Kind.VALUE, Kind.SELECTION)
    return (is_statistic or isinstance(each, Score | Choice)) and bool(len(each.rows))
