"""Recognise a choice that is made by scores: a maximum, a comparison, a ranking or a tuner."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import is_dataclass, replace
from typing import Any

import numpy as np

from radcheck.trace.adapters.metrics import CURVES
from radcheck.trace.record.influences import (
    NONE,
    Choice,
    Influences,
    Place,
    Prediction,
    Ranking,
    Rows,
    Score,
    distinct,
    only,
)
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import (
    CONTAINERS,
    Call,
    Origin,
    Seen,
    dimensions,
    length,
    safely,
)

_PICKS = {"max", "min", "amax", "amin", "nanmax", "nanmin"}
_POINTS_AT = {"argmax", "argmin", "nanargmax", "nanargmin", "idxmax", "idxmin"}
_SORTS = {"sorted", "sort", "argsort", "sort_values", "nlargest", "nsmallest"}
_TAKES_THE_TOP = {"nlargest", "nsmallest", "most_common", "heappop"}
_OPTIMISES = re.compile(
    r"\w*(minim|maxim|optim)i[sz]e\w*|fmin\w*|brute|differential_evolution|dual_annealing"
)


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
    return NotImplemented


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
    scores = [each for each in only(Score, picked) if each.what in CURVES]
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
    if not (own or key) and call.name in _PICKS and only(Choice, added):
        # It tells the reader one score, and a search's table has none to stand for its best.
        added = added.difference(scores).union(e for e in scores[:1] if not e.is_of_a_search)
    if own:
        return own.adding(added)
    return run.summary(call.result, added) if added else None


def _weighed(run: Run, seen: Seen) -> Influences:
    """Tuples are compared by their first elements."""
    if not isinstance(seen.value, CONTAINERS):
        return run.tags.influences(seen)
    elements = run.tags.elements(seen)
    elements = [
        run.tags.seen(tuple(vars(e.value).values()))
        if is_dataclass(e.value) and hasattr(e.value, "__dict__")
        else e
        for e in elements
    ]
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
