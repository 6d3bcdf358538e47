"""Who is at risk at each time: the one computation under every survival statistic."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Integers, dense_ranks, labels, numbers, refuse, vector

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
        if entry is not None:
            self.first = position_after(self.times, follow_up(entry, "entry"))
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

    def leaving(self, weights: NDArray[Any] | None = None) -> Floats:
        """At each time, the total weight of the rows that exit then."""
        return np.bincount(self.last, weights, len(self.times)).astype(np.float64, copy=False)

    def at_risk(self, weights: NDArray[Any] | None = None) -> Floats:
        """At each time, the total weight of the rows at risk: one scan from the last time back."""
        change = self.leaving(weights)
        if self.first is not None:
            change[:-1] -= np.bincount(self.first, weights, len(self.times))[1:]
        return np.cumsum(change[::-1])[::-1]

    def while_at_risk(self, increments: Floats) -> Floats:
        """For each row, the sum of `increments` over the times at which it is at risk."""
        total = np.cumsum(increments)
        if self.first is None:
            return total.take(self.last)
        return total.take(self.last) - just_before(total, 0.0).take(self.first)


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


def case_weights(weights: ArrayLike | None) -> Floats | None:
    if weights is None:
        return None
    weights = vector("weights", weights)
    refuse("weights", weights <= 0, "is not positive", "Drop rows that should not count.")
    return weights


def just_before(curve: Floats, start: float) -> Floats:
    """A step function's left limits: its value before each step."""
    return np.concatenate([[start], curve[:-1]])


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
