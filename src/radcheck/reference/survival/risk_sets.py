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
_ROWS_FOR_RADIX = 5000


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
        return self._tally(self.last, weights, X).astype(np.float64, copy=False)

    def at_risk(self, weights: NDArray[Any] | None = None, X: Floats | None = None) -> Floats:
        """The same totals over the rows at risk."""
        return self._scan(lambda positions: self._tally(positions, weights, X))

    def leaving_by(self, group: Integers, groups: int) -> Floats:
        """Rows that exit at each time, with a column for each group."""
        return self._count_by(self.last, group, groups).astype(np.float64)

    def at_risk_by(self, group: Integers, groups: int) -> Floats:
        return self._scan(lambda positions: self._count_by(positions, group, groups))

    def while_at_risk(self, increments: Floats) -> Floats:
        """For each row, the sum of `increments` over the times at which it is at risk."""
        total: Floats = increments.cumsum(axis=0)
        if self.first is None:
            return total.take(self.last, axis=0)
        return total.take(self.last, axis=0) - just_before(total, 0.0).take(self.first, axis=0)

    def accumulate(self, increments: NDArray[Any]) -> Floats:
        """Running totals over time that start afresh in each stratum."""
        total: Floats = np.cumsum(increments, axis=0, dtype=np.float64)
        if self.strata is None:
            return total
        return total - just_before(total, 0.0)[self.stratum_starts()][self.stratum]

    def _scan(self, tally: Callable[[Integers], NDArray[Any]]) -> Floats:
        """From the last time back, rows join the risk set at `last` and quit it before `first`."""
        change = tally(self.last)
        if self.first is not None:
            change[:-1] -= tally(self.first)[1:]
        return from_here_on(change).astype(np.float64, copy=False)

    def _tally(
        self, positions: Integers, weights: NDArray[Any] | None, X: Floats | None
    ) -> NDArray[Any]:
        if weights is None and X is None:
            # Running sums of integers are several times as fast as those of floats.
            return np.bincount(positions, minlength=len(self.times))
        return sum_by(positions, len(self.times), weights, X)

    def _count_by(self, positions: Integers, group: Integers, groups: int) -> Integers:
        """Each group's column is contiguous, for the running sums down it."""
        size = len(self.times)
        return np.bincount(group * size + positions, minlength=groups * size).reshape(-1, size).T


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
    return increments[::-1].cumsum(axis=0)[::-1]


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
    if not np.count_nonzero(event):
        raise InputError(f"{what}, so there is nothing to compare.")


def case_weights(weights: ArrayLike | None) -> Floats | None:
    if weights is None:
        return None
    weights = vector("weights", weights)
    refuse("weights", weights <= 0, "is not positive", "Drop rows that should not count.")
    return weights.copy()


def just_before(curve: Floats, start: float) -> Floats:
    """A step function's left limits: its value before each step."""
    before = np.empty_like(curve)
    before[:1], before[1:] = start, curve[:-1]
    return before


def position_after(times: Floats, moments: Floats) -> Integers:
    """How many of the sorted `times` are at or before each moment."""
    return np.searchsorted(times, moments * (1 + SAME_TIME), side="right")


def step_at(times: Floats, curve: Floats, at: ArrayLike, start: float) -> Floats:
    """A right-continuous step function that is `start` before its first time."""
    return np.concatenate([[start], curve])[position_after(times, numbers("times", at))]


def ratio(numerator: NDArray[Any], denominator: NDArray[Any]) -> Floats:
    """Elementwise division in which an empty risk set contributes 0."""
    defined = denominator > 0
    if np.count_nonzero(defined) == defined.size:
        return np.asarray(numerator / denominator)
    quotient = np.zeros(np.broadcast(numerator, denominator).shape)
    np.divide(numerator, denominator, out=quotient, where=defined)
    return quotient


def _distinct_times(time: Floats) -> tuple[Floats, Integers]:
    if (by_counting := dense_ranks(time)) is not None:
        return by_counting
    order, ordered = _in_order(time)
    is_new = np.empty(len(time), dtype=bool)
    is_new[0], is_new[1:] = True, ordered[1:] > ordered[:-1] * (1 + SAME_TIME)
    rank, position = is_new.astype(np.intp), np.empty(len(time), dtype=np.intp)
    rank[0] = 0
    rank.cumsum(out=rank)
    position[order] = rank
    return ordered if rank[-1] + 1 == len(time) else ordered.compress(is_new), position


def _in_order(time: Floats) -> tuple[Integers, Floats]:
    """`np.argsort` and `np.sort`, in linear time unless many values share their first six digits.

    Floats that are not negative sort as their bits do, and NumPy sorts 16-bit keys by radix. So
    sort by the leading 32 bits, and let the stable sort, which is quick on runs, finish the job.
    """
    if len(time) < _ROWS_FOR_RADIX:
        order = time.argsort()
        return order, time.take(order)
    digits = np.ascontiguousarray(time, "<f8").view("<u2")
    order = np.lexsort([digits[2::4], digits[3::4]])
    ordered = time.take(order)
    finish = ordered.argsort(kind="stable")
    return order.take(finish), ordered.take(finish)
