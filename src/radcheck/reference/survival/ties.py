"""Which times count as equal: the `timefix` rule of R's `survival`, for every function here.

Seven days, computed as a difference of two ages in years, is not the same float for any two
patients. So neighbouring times are tied if they differ by no more than a tolerance, which is
`SAME_TIME` times the mean of the distinct times. A run of tied times takes its smallest value.
R also has an absolute tolerance. It is left out, so that the unit of time does not matter.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Floats, Frozen, Integers, dense_ranks, numbers

SAME_TIME = 2.0**-26  # The square root of the machine epsilon.
_MANY_ROWS = 5000


def tied_times(time: Floats) -> tuple[Floats, Integers, float]:
    """The distinct times, each row's position among them, and the tolerance. No time is < 0."""
    # Whole numbers are at least 1 apart.
    if (counted := dense_ranks(time)) and (tolerance := _tolerance(counted[0])) < 1:
        return *counted, tolerance
    order, ordered = _in_order(time)
    gaps = np.empty(len(time))
    gaps[0] = np.inf
    np.subtract(ordered[1:], ordered[:-1], out=gaps[1:])
    differs = gaps > 0
    tolerance = _tolerance(ordered if np.count_nonzero(differs) == len(time) else ordered[differs])
    is_new = gaps > tolerance
    # Fresh memory costs more than the sums do, so the ranks take the place of the gaps.
    rank, position = gaps.view(np.int64), np.empty(len(time), dtype=np.intp)
    rank[:], rank[0] = is_new, 0
    position[order] = np.add.accumulate(rank, out=rank)
    return ordered[is_new], position, tolerance


def position_after(times: Floats, moments: Floats | float, tolerance: float) -> Integers:
    """How many of the sorted `times` are before each moment, or tied with it."""
    return np.asarray(times.searchsorted(moments + tolerance, side="right"))


@dataclass(frozen=True, repr=False, eq=False)
class StepCurve(Frozen):
    """Base of the curves, which are read with the tolerance that tied their times."""

    _tolerance: float = field(default=0.0, kw_only=True)

    def _read(self, times: Floats, curve: Floats, at: ArrayLike, start: float) -> Floats:
        """A right-continuous step function that is `start` before its first time."""
        passed = position_after(times, numbers("times", at), self._tolerance)
        return np.concatenate([[start], curve])[passed]


def _tolerance(distinct: Floats) -> float:
    return SAME_TIME * float(np.add.reduce(distinct)) / len(distinct)


def _in_order(time: Floats) -> tuple[Integers, Floats]:
    """`np.argsort` and `np.sort`, but several times as quick for many rows.

    Floats that are not negative sort as their bits do. So put each row's number in its last bits,
    sort those integers, and let the stable sort, which is quick on runs, finish the job.
    """
    if len(time) < _MANY_ROWS:
        order = time.argsort()
        return order, time.take(order)
    last_bits = (1 << len(time).bit_length()) - 1
    order = time.view(np.int64) & ~last_bits
    order |= np.arange(len(time))
    order.sort()
    order &= last_bits
    ordered = time.take(order)
    finish = ordered.argsort(kind="stable")
    return order.take(finish), ordered.take(finish)
