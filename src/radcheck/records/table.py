"""A table of columns that remembers where its rows came from."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from radcheck.errors import AmbiguousDates, InputError, unknown
from radcheck.findings import Location
from radcheck.records.column import Codebook, Column
from radcheck.records.dates import DateOrder
from radcheck.records.encoded import encode_series
from radcheck.records.notation import DecimalMark, decimal_marks
from radcheck.records.threads import each_column

Locator = Callable[[int | None, str | None], Location]


@dataclass(frozen=True)
class Grid:
    """What a reader hands over: named columns of encoded text."""

    names: Sequence[str]
    columns: Sequence[pa.DictionaryArray]
    line_of: Callable[[int | None], int | None] = lambda row: None
    """The line in the file of a row, or of the header for None."""
    codebooks: Mapping[str, Codebook] = field(default_factory=dict)


class Table:
    """Columns by name, with nothing coerced and nothing dropped."""

    def __init__(
        self,
        grid: Grid,
        file: str | None = None,
        decimal: DecimalMark | None = None,
        dates: DateOrder | None = None,
    ):
        if not grid.columns or not len(grid.columns[0]):
            raise InputError("There are no rows of data.")
        encoded = dict(zip(_distinct_names(grid.names), grid.columns, strict=True))
        marks = decimal_marks({name: each.dictionary for name, each in encoded.items()}, decimal)
        self.file, self.rows, self.date_order = file, len(grid.columns[0]), dates
        self.repeated_names = [
            name
            for name, written in zip(encoded, grid.names, strict=True)
            if written.strip() not in ("", name)
        ]
        """The columns that were renamed because an earlier one has their name."""
        columns = each_column(
            lambda name: Column(name, encoded[name], marks[name], grid.codebooks.get(name)),
            encoded,
            self.rows,
        )
        self._columns = {column.name: column for column in columns}
        line_of = grid.line_of
        self._locate: Locator = lambda row, _: Location(
            file, line_of(row), None if row is None else row + 1
        )

    def with_columns(self, columns: Sequence[Column], locate: Locator) -> Table:
        """A table made from this one and others, whose cells `locate` traces to their files."""
        table = copy(self)
        table._columns = {column.name: column for column in columns}
        table.rows, table._locate = len(columns[0]), locate
        vars(table).pop("_date_orders", None)
        return table

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        *,
        decimal: DecimalMark | None = None,
        dates: DateOrder | None = None,
    ) -> Table:
        """A table of a data frame's cells. A named index becomes a column."""
        if named := [name for name in frame.index.names if name and name not in frame.columns]:
            frame = frame.reset_index(named)
        names = [str(name) for name in frame.columns]
        columns = [encode_series(each) for _, each in frame.items()]
        return cls(Grid(names, columns), None, decimal, dates)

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
        if not alike and any(re.search(r"\d{5}", each) for each in list(self._columns)[:1]):
            raise InputError(
                f"There is no column {name!r}. If the first row is a patient's, say --no-header."
            )
        if len(alike) != 1:
            raise unknown("column", name, self._columns)
        return alike[0]

    def __repr__(self) -> str:
        return f"Table({self.rows} rows, {len(self._columns)} columns)"

    def days(self, column: Column) -> NDArray[np.float64] | None:
        """Each distinct cell as days since 1970, or None if the column does not hold dates.

        A column's own dates say whether the day comes first, or else the other columns' do.
        """
        if (dates := column.written_dates) is None:
            return None
        if len(dates.orders) == 1:
            return dates.days(*dates.orders)
        if self.date_order or not dates.swappable.any() or (dates.dotted and not dates.orders):
            return dates.days(self.date_order or "day-first")
        if len(self._date_orders) != 1:
            raise AmbiguousDates(
                f"The dates in {column.name} could be day first or month first. Say which with "
                "--dates day-first or --dates month-first (in Python, dates=)."
            )
        return dates.days(*self._date_orders)

    @cached_property
    def _date_orders(self) -> set[DateOrder]:
        return {order for c in self if c.written_dates for order in c.written_dates.orders}

    def locate(self, row: int | None = None, column: str | None = None) -> Location:
        """Where a cell is in the file; without a row, where the columns are named."""
        return self._locate(row, column)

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
