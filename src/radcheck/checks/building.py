"""What the checks share: how a check is described, and when a cell equals a level."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa
from numpy.typing import NDArray

from radcheck.errors import unknown
from radcheck.records import Cell, Column, State, parse_cell

Level = str | float | bool


def build(
    test: Callable[[Any], Any],
    name: str,
    arguments: Iterable[object] = (),
    *,
    declares: Sequence[str] = (),
    columns: Sequence[str] = (),
    codes: Sequence[float | str] = (),
) -> pa.Check:
    """A check that sees nulls too.

    `declares` names the audit rules that it settles. A check on a whole frame lists the `columns`
    that it reads, and settles those rules for the first. `codes` are values that mean missing.
    """

    def run(data: Any) -> Any:
        passed = test(data)
        # Pandera cannot list a frame's failing rows when index labels repeat.
        return bool(passed.all()) if columns and not data.index.is_unique else passed

    return pa.Check(
        run,
        name=name,
        error=f"{name}({', '.join(map(repr, arguments))})",
        ignore_na=False,
        statistics={"declares": tuple(declares), "columns": tuple(columns), "codes": tuple(codes)},
    )


def as_written(cell: Cell, column: Column) -> Cell:
    """A label read as it would be among numbers, since the schema says what the column is."""
    return parse_cell(cell.text, column.decimal) if cell.state is State.LABEL else cell


def each_cell(
    series: pd.Series[Any], accepts: Callable[[Cell], bool], *, numbers_pass: bool = False
) -> pd.Series[bool]:
    """Ask `accepts` once for each distinct cell, and give each row its answer."""
    column = Column.from_series(series)
    states = [state for state in State if not (numbers_pass and state is State.NUMERIC)]
    cells = column.distinct(*states)
    refused = [code for code, cell in cells.items() if not accepts(as_written(cell, column))]
    return pd.Series(~np.isin(column.codes, refused), index=series.index)


def level_key(text: str | None) -> str | float | None:
    """What must be equal for two cells to be one level: 1 is 1.0, and True is "true".

    Other text keeps its case and padding, because `==` in an analysis does too.
    """
    cell = parse_cell(text)
    if cell.number is not None:
        return cell.number
    folded = (text or "").strip().lower()
    return folded if folded in ("true", "false") else text


def has_level(series: pd.Series[Any], levels: Iterable[Level]) -> NDArray[np.bool_]:
    keys = {level_key(str(level)) for level in levels}
    return each_cell(series, lambda cell: level_key(cell.text) in keys).to_numpy()


def column_of(frame: pd.DataFrame, name: str) -> pd.Series[Any]:
    if name not in frame.columns:
        raise unknown("column", name, map(str, frame.columns))
    return frame[name]
