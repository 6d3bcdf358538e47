"""Who is at risk at each time: the one computation under every survival statistic."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radcheck.errors import InputError
from radcheck.reference.arrays import (
    Flags,
    Floats,
    Integers,
    dense_ranks,
    labels,
    numbers,
    refuse,
    vector,
)

# Times this close, relative to their size, differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
SAME_TIME = 1e-13


class RiskSets:
    """Rows placed on an axis of distinct exit times.

    Row i is at risk at positions `first[i]` to `last[i]`, which is (entry, exit] in time.
    Strata are laid end to end on the axis, so a stratum is just another form of late entry.
    """

    def __init__(
        self, time: ArrayLike, entry: ArrayLike | None = None, strata: ArrayLike | None = None
    ) -> None:
        time = follow_up(time)
        self.times, self.last = _distinct_times(time)
        self.first: Integers | None = None
        """None when every row is at risk from the start."""
        self.strata: NDArray[Any] | None = None
        self.stratum = np.zeros(len(self.times), dtype=np.intp)
        """Each position's place in `strata`."""
        self.entry = None if entry is None else follow_up(entry, "entry").copy()
        if self.entry is not None:
            self.first = position_after(self.times, self.entry)
            refuse("entry", self.first > self.last, "is not before `time`")
        if strata is not None:
            self.strata, row_stratum = labels("strata", strata)
            offset = row_stratum * len(self.times)
            keys, self.last = labels("strata", offset + self.last)
            self.stratum, within = np.divmod(keys, len(self.times))
            self.times = self.times[within]
            if self.first is None:
                self.first = self.stratum_starts()[row_stratum]
            else:
                self.first = np.searchsorted(keys, offset + self.first)

    def stratum_starts(self) -> Integers:
        return np.flatnonzero(np.diff(self.stratum, prepend=-1))

    def leaving(self, weights: NDArray[Any] | None = None, X: Floats | None = None) -> Floats:
        """At each time, the total weight of the rows that exit then; with X, the weighted sum."""
        return sum_by(self.last, len(self.times), weights, X)

    def at_risk(self, weights: NDArray[Any] | None = None, X: Floats | None = None) -> Floats:
        """The same totals over the rows at risk."""
        return self._scan(lambda positions: sum_by(positions, len(self.times), weights, X))

    def leaving_by(self, group: Integers, groups: int) -> Floats:
        """Rows that exit at each time, with a column for each group."""
        return self._count_by(self.last, group, groups)

    def at_risk_by(self, group: Integers, groups: int) -> Floats:
        return self._scan(lambda positions: self._count_by(positions, group, groups))

    def while_at_risk(self, increments: Floats) -> Floats:
        """For each row, the sum of `increments` over the times at which it is at risk."""
        total = np.cumsum(increments, axis=0)
        if self.first is None:
            return total.take(self.last, axis=0)
        return total.take(self.last, axis=0) - just_before(total, 0.0).take(self.first, axis=0)

    def accumulate(self, increments: NDArray[Any]) -> Floats:
        """Running totals over time that start afresh in each stratum."""
        total: Floats = np.cumsum(increments, axis=0, dtype=np.float64)
        if self.strata is None:
            return total
        return total - just_before(total, 0.0)[self.stratum_starts()][self.stratum]

    def _scan(self, tally: Callable[[Integers], Floats]) -> Floats:
        """From the last time back, rows join the risk set at `last` and quit it before `first`."""
        change = tally(self.last)
        if self.first is not None:
            change[:-1] -= tally(self.first)[1:]
        return from_here_on(change)

    def _count_by(self, positions: Integers, group: Integers, groups: int) -> Floats:
        return sum_by(positions * groups + group, len(self.times) * groups).reshape(-1, groups)


def sum_by(
    bins: Integers, size: int, weights: NDArray[Any] | None = None, X: Floats | None = None
) -> Floats:
    """The total weight in each bin or, with X, the weighted sum of its rows."""
    if X is None:
        return np.bincount(bins, weights, size).astype(np.float64, copy=False)
    from scipy.sparse import csc_array

    entries = np.ones(len(bins)) if weights is None else weights
    membership = csc_array((entries, bins, np.arange(len(bins) + 1)), shape=(size, len(bins)))
    return np.asarray(membership @ X, dtype=np.float64)


def from_here_on(increments: Floats) -> Floats:
    """At each time, the sum over that time and all later ones."""
    return np.cumsum(increments[::-1], axis=0)[::-1]


def follow_up(time: ArrayLike, name: str = "time") -> Floats:
    time = vector(name, time)
    refuse(name, time < 0, "is negative")
    return time


def causes(cause: ArrayLike) -> Floats:
    cause = vector("cause", cause)
    refuse("cause", (cause < 0) | (cause != np.floor(cause)), "is not 0 (censored) or 1, 2, ...")
    return cause


def require_cause(of: int) -> None:
    if not isinstance(of, int | np.integer) or of < 1:
        raise InputError(f"`of` must be a cause, 1 or more, not {of!r}.")


def require_events(event: Flags, what: str = "`event` has no events") -> None:
    if not event.any():
        raise InputError(f"{what}, so there is nothing to compare.")


def case_weights(weights: ArrayLike | None) -> Floats | None:
    if weights is None:
        return None
    weights = vector("weights", weights)
    refuse("weights", weights <= 0, "is not positive", "Drop rows that should not count.")
    return weights.copy()


def just_before(curve: Floats, start: float) -> Floats:
    """A step function's left limits: its value before each step."""
    return np.concatenate([np.full_like(curve[:1], start), curve[:-1]])


def position_after(times: Floats, moments: Floats) -> Integers:
    """How many of the sorted `times` are at or before each moment."""
    return np.searchsorted(times, moments * (1 + SAME_TIME), side="right")


def step_at(times: Floats, curve: Floats, at: ArrayLike, start: float) -> Floats:
    """A right-continuous step function that is `start` before its first time."""
    return np.concatenate([[start], curve])[position_after(times, numbers("times", at))]


def ratio(numerator: NDArray[Any], denominator: NDArray[Any]) -> Floats:
    """Elementwise division in which an empty risk set contributes 0."""
    quotient = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    np.divide(numerator, denominator, out=quotient, where=denominator > 0)
    return quotient


def _distinct_times(time: Floats) -> tuple[Floats, Integers]:
    if (by_counting := dense_ranks(time)) is not None:
        return by_counting
    order = np.argsort(time)
    ordered = time.take(order)
    is_new = np.concatenate([[True], ordered[1:] > ordered[:-1] * (1 + SAME_TIME)])
    position = np.empty(len(time), dtype=np.intp)
    position[order] = np.cumsum(is_new) - 1
    return ordered[is_new], position
