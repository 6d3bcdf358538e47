"""Polars. An expression carries the steps that it will take, until a frame gives them rows."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from radcheck.trace.adapters import numpy_arrays
from radcheck.trace.adapters.effects import REDUCES, ROW_WISE, words
from radcheck.trace.record.influences import (
    NO_ROWS,
    NONE,
    Influences,
    Kind,
    Rows,
    Unknown,
    has_copies,
    only,
    positions,
)
from radcheck.trace.record.row_hashes import match_rows
from radcheck.trace.record.run import Run, birth_after
from radcheck.trace.record.values import Call, Origin, Seen, has_columns, is_polars, length

_BUILDS_EXPRESSIONS = words("""
    col all exclude lit when then otherwise nth struct field concat_str coalesce shrink_dtype len
    to_physical eq_missing is_finite is_infinite is_not_nan sum_horizontal mean_horizontal
    min_horizontal max_horizontal any_horizontal all_horizontal and_ or_ int_range first last
""")
_LOOKS_ACROSS_ROWS = REDUCES | words("rank qcut n_unique")
_IN_TIME = {"backward": Kind.FUTURE, "backward_fill": Kind.FUTURE, "interpolate": Kind.FUTURE}
_IN_TIME |= dict.fromkeys(words("forward forward_fill"), Kind.PAST)
_IN_TIME |= dict.fromkeys(words("cum_sum diff rolling_mean rolling_sum ewm_mean"), Kind.UP_TO_NOW)
_PICKS_ROWS = words("""
    filter remove sample shuffle sort reverse head tail limit slice gather gather_every top_k
    bottom_k drop_nulls drop_nans unique
""")
_SETS_COLUMNS = words("select with_columns fill_null fill_nan drop lazy with_row_index rechunk")


@dataclass(eq=False)
class _Pending(Unknown):
    """If no frame is seen to give it rows, it stays unknown."""

    name: str = ""
    kind: Kind | None = None
    """None if its effect is not known."""
    over: Any = None


def follow(run: Run, call: Call) -> Any:
    if call.package != "polars":
        return NotImplemented
    if isinstance(call.result, sys.modules["polars"].Expr) or call.name == "when":
        return _expression(run, call)
    owner = call.owner
    kind = type(owner.value).__name__ if owner else ""
    if owner is None or not (kind in ("LazyFrame", "LazyGroupBy", "GroupBy") or owner.has_rows):
        return NotImplemented
    if kind.startswith("Lazy"):
        return _lazily(run, call, owner.known)
    if call.name == "group_by":
        return owner.known.copy(grouping=(owner.value, _names(call)))
    if kind == "GroupBy":
        return _aggregated(run, call, owner)
    if call.name in _PICKS_ROWS or call.name == "join":
        return _picked(run, call, owner)
    if call.name in ("vstack", "extend") and len(call.arguments[0].rows):
        both = Origin(run.tags.influences(*call.operands))
        rows = np.concatenate([owner.rows, call.arguments[0].rows])
        return numpy_arrays.with_rows(run, call, both, rows)
    if call.name in _SETS_COLUMNS and is_polars(owner.value):
        return _with_columns(run, call, owner)
    if call.name in ("get_column", "to_series"):
        own = owner.known.columns.get(call.result.name, NONE)
        return owner.known.copy(influences=owner.known.influences | own, columns={})
    return numpy_arrays.follow(run, call)


def _expression(run: Run, call: Call) -> Origin:
    given = run.tags.influences(*call.operands)
    if call.name == "over":
        return Origin(_within(given, _names(call)))
    if call.name in ("Col", "col", "exclude"):
        return Origin(run.applied(given, Kind.SELECTION))
    return Origin(given | _step(call))


def _within(influences: Influences, groups: Any) -> Influences:
    steps = only(_Pending, influences)
    return influences.difference(steps).union(replace(each, over=groups) for each in steps)


def _step(call: Call) -> Influences:
    name = call.value(None, "strategy") or call.name
    kind = Kind.VALUE if name in _LOOKS_ACROSS_ROWS else _IN_TIME.get(name)
    if name == "shift":
        kind = Kind.FUTURE if call.value(0, "n", default=1) < 0 else Kind.PAST
    is_by_type = call.owner is not None and type(call.owner.value).__name__.endswith("NameSpace")
    is_harmless = name in ROW_WISE or name in _BUILDS_EXPRESSIONS or name in _SETS_COLUMNS
    if not kind and (
        is_harmless or is_by_type or name in ("zero", "one") or "select" in call.module
    ):
        return NONE
    what = f"{name} is called, and radcheck does not know what it does to rows"
    return frozenset([_Pending(call.place, what, NO_ROWS, name=name, kind=kind)])


def _taken(run: Run, influences: Influences, rows: Rows, frame: Any) -> Influences:
    """With each pending step now taken over these rows."""
    found = influences.difference(steps := only(_Pending, influences))
    for step in steps:
        if step.kind is None:
            found |= {Unknown(step.place, step.what, rows)}
        else:
            groups = _groups(frame, step.over)
            found |= {run.statistic(step.place, step.name, rows, step.kind, groups=groups)}
    return found


def _with_columns(run: Run, call: Call, owner: Seen) -> Origin:
    frame, source, result = owner.value, owner.known, call.result
    given = [*call.arguments, *call.keywords.values()]
    if length(result) not in (None, len(frame)) or (len(frame) > 1 == length(result)):
        taken = _taken(run, run.tags.influences(*call.operands), owner.rows, frame)
        return run.summary(result, taken)
    origin = source.copy()
    if call.name in ("fill_null", "fill_nan"):
        filling = _taken(run, run.tags.influences(*given) | _step(call), owner.rows, frame)
        if not has_columns(frame):
            return origin.adding(filling if not frame.equals(result) else NONE)
        for name in (name for name in frame.columns if not frame[name].equals(result[name])):
            origin.columns[name] = origin.columns.get(name, NONE) | filling
        return origin
    names = {id(each): name for name, each in call.keywords.items()}
    for each in (part for seen in given for part in _expressions(run, seen)):
        if not isinstance(each.value, sys.modules["polars"].Expr) and not length(each.value):
            origin.influences |= run.applied(run.tags.influences(each), Kind.SELECTION)
            continue
        roots = each.value.meta.root_names() if not length(each.value) else []
        inherited = NONE.union(*(source.columns.get(name, NONE) for name in roots))
        added = inherited | _taken(run, each.known.everything, owner.rows, frame)
        if not added:
            continue
        made = [names[id(each)]] if id(each) in names else _made_by(frame, each.value)
        for name in made:
            is_pointwise = len(made) > 1
            origin.columns[name] = added | (
                source.columns.get(name, NONE) if is_pointwise else NONE
            )
    if has_columns(result):
        origin.columns = {n: each for n, each in origin.columns.items() if n in result.columns}
        run.note_columns(result, origin)
    return origin


def _expressions(run: Run, seen: Seen) -> list[Seen]:
    if not isinstance(seen.value, list | tuple):
        return [seen]
    return [Seen(None, seen.origin), *run.tags.elements(seen)]


def _made_by(frame: Any, expression: Any) -> list[str]:
    if length(expression):
        return [getattr(expression, "name", "")]
    return list(frame.lazy().select(expression).collect_schema().names())


def _aggregated(run: Run, call: Call, owner: Seen) -> Origin:
    frame, by = owner.known.grouping
    what, groups = f"{call.name} within groups", _groups(frame, by)
    influences = owner.known.everything | {
        run.statistic(call.place, what, owner.rows, groups=groups)
    }
    if groups is None or not all(isinstance(name, str) for name in by):
        return run.summary(call.result, influences)
    # A group stands in for its first row, so that a table of patients is still followed.
    keys = (each.select(by).hash_rows().to_numpy() for each in (call.result, frame))
    return Origin(influences, owner.rows[positions(*keys)])


def _picked(run: Run, call: Call, owner: Seen) -> Origin:
    source = owner.known
    rows = match_rows(run, call.result, owner.value, source)
    if call.name != "join":
        return numpy_arrays.with_rows(run, call, source, rows)
    if has_copies(rows):
        rows = run.sources.new_rows(len(rows), birth_after(source.everything))
    origin, added = source.copy(rows=rows), run.tags.influences(call.get(0, "other"))
    origin.columns |= {n: added for n in call.result.columns if n not in owner.value.columns}
    run.note_columns(call.result, origin)
    return origin


def _lazily(run: Run, call: Call, source: Origin) -> Origin:
    """A query's steps are taken to have seen every row that it returns."""
    given = NONE if call.name in _PICKS_ROWS else run.tags.influences(*call.operands[1:])
    given |= _step(call) if call.name in ("fill_null", "fill_nan") else NONE
    if call.name == "group_by":
        return source.copy(grouping=_names(call))
    given = _within(given, source.grouping) if source.grouping else given
    keeps_rows = call.name in _SETS_COLUMNS or call.name in ROW_WISE or call.name == "collect"
    rows = source.rows if keeps_rows else None
    if length(call.result) is None:
        return Origin(source.everything | given, rows)
    if rows is None or len(rows) != len(call.result):
        rows = run.sources.new_rows(len(call.result), birth_after(source.everything))
    run.note_columns(call.result, origin := Origin(source.everything, rows))
    return collected(run, origin, call.result)


def collected(run: Run, origin: Origin, frame: Any) -> Origin:
    assert origin.rows is not None
    return origin.copy(influences=_taken(run, origin.influences, origin.rows, frame))


def _names(call: Call) -> list[Any]:
    given = [each.value for each in call.arguments]
    return [name for each in given for name in (each if isinstance(each, list) else [each])]


def _groups(frame: Any, by: Any) -> Rows | None:
    if (
        not by
        or not is_polars(frame)
        or any(isinstance(name, str) and name not in frame.columns for name in by)
    ):
        return None
    return np.asarray(np.unique(frame.select(by).hash_rows().to_numpy(), return_inverse=True)[1])
