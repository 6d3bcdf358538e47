"""The Nelson-Aalen estimate of cumulative hazard."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Floats, Integers, binary, data_frame, paired
from radcheck.reference.survival.risk_sets import RiskSets, causes, ratio, require_cause, sum_by
from radcheck.reference.survival.ties import StepCurve

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class CumulativeHazard(StepCurve):
    times: Floats
    hazard: Floats
    se: Floats

    def at(self, times: ArrayLike) -> Floats:
        return self._read(self.times, self.hazard, times, 0.0)

    def se_at(self, times: ArrayLike) -> Floats:
        return self._read(self.times, self.se, times, 0.0)

    def to_frame(self) -> pd.DataFrame:
        return data_frame({"time": self.times, "hazard": self.hazard, "se": self.se})

    def __repr__(self) -> str:
        return f"CumulativeHazard({self.hazard[-1]:.4g} by {self.times[-1]:g})"


def nelson_aalen(
    time: ArrayLike, event: ArrayLike, *, entry: ArrayLike | None = None, split_ties: bool = False
) -> CumulativeHazard:
    """H(t) = Σ dⱼ/nⱼ over tⱼ ≤ t, with variance Σ dⱼ/nⱼ².

    With `split_ties`, d tied events add 1/n + 1/(n - 1) + ..., as if they had come one by one.
    That is R's `ctype = 2`, and lifelines' default.

    >>> nelson_aalen([1, 2, 2, 4], [1, 1, 0, 0]).at([1, 2]).round(4)
    array([0.25  , 0.5833])
    """
    paired(time=time, event=event, entry=entry)
    sets = RiskSets(time, entry)
    at_risk, events = sets.at_risk(), sets.leaving(binary("event", event))
    if split_ties:
        position, earlier = one_by_one(events)
        each = 1 / (at_risk[position] - earlier)
        steps, variances = (sum_by(position, len(events), each**power) for power in (1, 2))
    else:
        steps, variances = ratio(events, at_risk), ratio(events, at_risk**2)
    se = np.sqrt(np.cumsum(variances))
    return CumulativeHazard(sets.times, np.cumsum(steps), se, _tolerance=sets.tolerance)


def cause_specific_hazard(time: ArrayLike, cause: ArrayLike, *, of: int = 1) -> CumulativeHazard:
    """The cumulative rate of one cause among those still free of every cause.

    Censoring the other causes is right for a rate. It is 1 - exp(-H), read as a risk, that is not.
    """
    paired(time=time, cause=cause)
    require_cause(of)
    return nelson_aalen(time, causes(cause) == of)


def one_by_one(events: Floats) -> tuple[Integers, Integers]:
    """For each event in time order: its position, and how many tied events precede it."""
    counts = events.astype(np.intp)
    position = np.repeat(np.arange(len(counts)), counts)
    return position, np.arange(len(position)) - (np.cumsum(counts) - counts)[position]
