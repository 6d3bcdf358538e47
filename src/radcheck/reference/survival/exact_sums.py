"""Risk-set sums with no subtraction, for hazards that span many orders of magnitude.

With late entry or strata, `RiskSets` adds a row to a running total and later takes it out again.
If that row is 1e15 times the others, they are lost. Here each row's stretch of positions is cut at
the highest bit in which its ends differ. One piece then runs to the end of an aligned block, the
other from the start of the next, and running totals within blocks only ever add.
"""

import numpy as np

from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.survival.risk_sets import RiskSets, sum_by


class ExactSums:
    def __init__(self, sets: RiskSets) -> None:
        self._first = np.zeros_like(sets.last) if sets.first is None else sets.first
        self._last, self._size = sets.last, len(sets.times)
        bits = np.frexp(self._first ^ self._last)[1]
        self._single = np.flatnonzero(bits == 0)
        self._blocks = [
            (1 << int(bit - 1), np.flatnonzero(bits == bit)) for bit in np.unique(bits[bits > 0])
        ]

    def at_risk(self, weights: Floats, X: Floats | None = None) -> Floats:
        def tally(ends: Integers, rows: Integers) -> Floats:
            return sum_by(ends[rows], self._size, weights[rows], None if X is None else X[rows])

        total = tally(self._last, self._single)
        for block, rows in self._blocks:
            total += _within_blocks(tally(self._first, rows), block, backwards=False)
            total += _within_blocks(tally(self._last, rows), block, backwards=True)
        return total

    def while_at_risk(self, increments: Floats) -> Floats:
        total = increments[self._last]
        for block, rows in self._blocks:
            total[rows] = _within_blocks(increments, block, backwards=True)[self._first[rows]]
            total[rows] += _within_blocks(increments, block, backwards=False)[self._last[rows]]
        return total


def _within_blocks(values: Floats, block: int, backwards: bool) -> Floats:
    padding = np.zeros((-len(values) % block, *values.shape[1:]))
    blocks = np.concatenate([values, padding]).reshape(-1, block, *values.shape[1:])
    way = slice(None, None, -1 if backwards else 1)
    return np.cumsum(blocks[:, way], axis=1)[:, way].reshape(-1, *values.shape[1:])[: len(values)]
