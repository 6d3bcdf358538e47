"""How dates are spelled, and whether the day or the month comes first."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

DateOrder = Literal["day-first", "month-first"]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_NAMED = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[,. ]+)?"
_TIME_OF_DAY = r"(?:[ t:,]+\d\d?:\d.*)?"
# In the last three spellings, "day" and "month" are only the first and the second number.
_SPELLINGS = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    rf"{_DAY}[-/. ]*{_NAMED}[-/., ]*{_YEAR}",
    rf"{_NAMED}[-/. ]+{_DAY}[-/., ]+{_YEAR}",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    rf"(?P<day>\d\d)\.(?P<month>\d\d)\.{_YEAR}",
    rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}",
)
_ANY_SPELLING = (
    rf"(?i)^\s*{_WEEKDAY}(\d+[-/.]\d+[-/.]\d|(\d\d?\w{{0,2}}[-/. ]*)?({'|'.join(_MONTHS)}).*\d)"
)


@dataclass(frozen=True)
class WrittenDates:
    """The parts of each text, 0 where it is no date."""

    year: NDArray[np.int64]
    month: NDArray[np.int64]
    day: NDArray[np.int64]
    swappable: NDArray[np.bool_]
    """Written like 01/02/2024, so that `day` and `month` may be each other."""
    dotted: bool
    """Written like 01.02.2024, which is day first unless something says otherwise."""

    @cached_property
    def orders(self) -> set[DateOrder]:
        """What the dates themselves show. Both, if they disagree."""
        shown: dict[DateOrder, NDArray[np.bool_]] = {
            "day-first": (self.day > 12) & (self.month <= 12),
            "month-first": (self.month > 12) & (self.day <= 12),
        }
        return {order for order, rows in shown.items() if (rows & self.swappable).any()}

    def days(self, order: DateOrder) -> NDArray[np.float64]:
        """Days since 1970, or NaN for a day that the calendar lacks. The time of day is dropped."""
        swap = self.swappable & (order == "month-first")
        day, month = np.where(swap, self.month, self.day), np.where(swap, self.day, self.month)
        months = ((self.year - 1970) * 12 + month - 1).astype("datetime64[M]")
        days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
        exists = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
        return np.where(exists, days.astype(float), np.nan)


def written_dates(texts: pa.Array) -> WrittenDates | None:
    if not pc.match_substring_regex(texts, _ANY_SPELLING).true_count:
        return None
    plain = pc.utf8_lower(pc.utf8_trim_whitespace(texts))
    parts = {name: np.zeros(len(texts), dtype=np.int64) for name in ("year", "month", "day")}
    swappable = np.zeros(len(texts), dtype=bool)
    dotted = False
    for spelling in _SPELLINGS:
        found = pc.extract_regex(plain, f"^{_WEEKDAY}{spelling}{_TIME_OF_DAY}$")
        rows = found.is_valid().to_numpy(zero_copy_only=False)
        if rows.any():
            for name, values in parts.items():
                written = found.drop_null().field(name)
                if name == "month" and _NAMED in spelling:
                    values[rows] = pc.index_in(written, pa.array(_MONTHS)).to_numpy() + 1
                else:
                    values[rows] = written.cast(pa.int64()).to_numpy()
            swappable[rows] = spelling in _SPELLINGS[-3:]
            dotted = dotted or spelling in _SPELLINGS[-3:-1]
    year = parts["year"]
    # A record tells of the past, so a two-digit year is the latest that is not in the future.
    short = (year < 100) & (parts["day"] > 0)
    year[short] += np.where(year[short] + 2000 <= date.today().year, 2000, 1900)
    return WrittenDates(year, parts["month"], parts["day"], swappable, dotted)
