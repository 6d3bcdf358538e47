"""A table of columns that remembers where its rows came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from radcheck.errors import InputError, unknown
from radcheck.findings import Location
from radcheck.records.column import Column, encode_series
from radcheck.records.notation import DecimalMark, decimal_marks

MOST_COLUMNS = 50_000


@dataclass(frozen=True)
class Grid:
    """What a reader hands over: named columns of encoded text."""

    names: Sequence[str]
    columns: Sequence[pa.DictionaryArray]
    line_of: Callable[[int | None], int | None] = lambda row: None
    """The line in the file of a row, or of the header for None."""


class Table:
    """Columns by name, with nothing coerced and nothing dropped."""

    def __init__(self, grid: Grid, file: str | None = None, decimal: DecimalMark | None = None):
        if not grid.columns or not len(grid.columns[0]):
            raise InputError("There are no rows of data.")
        encoded = dict(zip(_distinct_names(grid.names), grid.columns, strict=True))
        marks = decimal_marks({name: each.dictionary for name, each in encoded.items()}, decimal)
        self.file = file
        self.rows = len(grid.columns[0])
        self._columns = {name: Column(name, each, marks[name]) for name, each in encoded.items()}
        self._line_of = grid.line_of

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, *, decimal: DecimalMark | None = None) -> Table:
        """A table of a data frame's cells. A named index becomes a column."""
        if named := [name for name in frame.index.names if name and name not in frame.columns]:
            frame = frame.reset_index(named)
        names = [str(name) for name in frame.columns]
        return cls(Grid(names, [encode_series(each) for _, each in frame.items()]), None, decimal)

    @property
    def names(self) -> list[str]:
        return list(self._columns)

    def __iter__(self) -> Iterator[Column]:
        return iter(self._columns.values())

    def __getitem__(self, name: str) -> Column:
        """The column of that name, or the only one that differs from it in case alone."""
        if name in self._columns:
            return self._columns[name]
        alike = [column for column in self if column.name.casefold() == name.strip().casefold()]
        if len(alike) != 1:
            raise unknown("column", name, self._columns)
        return alike[0]

    def __repr__(self) -> str:
        return f"Table({self.rows} rows, {len(self._columns)} columns)"

    def locate(self, row: int | None = None) -> Location:
        """Where a row is in the file; without a row, where the columns are named."""
        return Location(self.file, self._line_of(row), None if row is None else row + 1)

    def to_frame(self) -> pd.DataFrame:
        """A data frame in which `>=90` and `not_applicable` are still there to be seen."""
        return pd.DataFrame({column.name: column.to_series() for column in self})


def _distinct_names(names: Sequence[str]) -> list[str]:
    taken: dict[str, int] = {}
    for position, written in enumerate(names, start=1):
        name = stem = written.strip() or f"column_{position}"
        while name in taken:
            taken[stem] += 1
            name = f"{stem} ({taken[stem]})"
        taken[name] = 1
    return list(taken)
