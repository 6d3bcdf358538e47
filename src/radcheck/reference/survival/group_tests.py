"""Do groups differ? The log-rank test for hazards, and Gray's test for cumulative incidence."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Frozen, Integers, binary, data_frame, labels, paired
from radcheck.reference.intervals import ChiSquared
from radcheck.reference.survival.incidence import aalen_johansen, tie_correction
from radcheck.reference.survival.risk_sets import (
    RiskSets,
    causes,
    just_before,
    ratio,
    require_cause,
    require_events,
    sum_by,
)

if TYPE_CHECKING:
    import pandas as pd

MOST_GROUPS = 200


@dataclass(frozen=True, repr=False, eq=False)
class GroupTest(ChiSquared, Frozen):
    """The statistic is (O - E)ᵀ V⁻ (O - E). With weights, O and E are weighted too."""

    groups: NDArray[Any]
    observed: Floats
    expected: Floats
    variance: Floats

    def to_frame(self) -> pd.DataFrame:
        return data_frame({"observed": self.observed, "expected": self.expected}, self.groups)


def logrank(
    time: ArrayLike,
    event: ArrayLike,
    group: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    rho: float = 0.0,
) -> GroupTest:
    """At each event time, compare each group's events with its share of those at risk.

    As in R's `survdiff`, a time has weight S(t-)^`rho`, with S the pooled Kaplan-Meier curve of
    its stratum: 0 gives the log-rank test, and 1 Peto's, which stresses early differences.

    >>> round(logrank([1, 2, 3, 4], [1, 1, 1, 1], ["a", "a", "b", "b"]).statistic, 4)
    2.8824
    """
    paired(time=time, event=event, group=group, strata=strata, entry=entry)
    sets, event = RiskSets(time, entry, strata), binary("event", event)
    names, group = _groups(group, rho)
    require_events(event)
    k = len(names)
    at_risk, d = sets.at_risk_by(group, k), sets.leaving(event)
    n = at_risk.sum(axis=1)
    # The d events are a draw without replacement from those at risk.
    spread = d * tie_correction(d, n)
    if rho:
        weight = _survival_before(sets, n, d) ** rho
        d, spread = weight * d, weight**2 * spread
        observed = weight @ np.ascontiguousarray(sets.leaving_by(group + k * event, 2 * k))[:, k:]
    else:
        observed = sum_by(group, k, event)
    share = at_risk / n[:, None]
    variance = np.diag(spread @ share) - (share.T * spread) @ share
    return _test(names, observed, d @ np.ascontiguousarray(share), variance)


def gray_test(
    time: ArrayLike,
    cause: ArrayLike,
    group: ArrayLike,
    *,
    of: int = 1,
    strata: ArrayLike | None = None,
    rho: float = 0.0,
) -> GroupTest:
    """Gray's test that the cumulative incidence of one cause is the same in every group.

    It is a log-rank test whose risk sets keep those who failed from other causes. The variance and
    the handling of ties are those of `cmprsk::cuminc`.
    """
    paired(time=time, cause=cause, group=group, strata=strata)
    require_cause(of)
    sets, cause = RiskSets(time, strata=strata), causes(cause)
    names, group = _groups(group, rho)
    require_events(cause == of, f"`cause` is never {of}")
    k = len(names)
    kind = np.where(cause == of, 1, np.where(cause > 0, 2, 0))
    _, events, competing = np.hsplit(sets.leaving_by(group + k * kind, 3 * k), 3)
    cuts = sets.stratum_starts()[1:]
    tables = (np.split(each, cuts) for each in (sets.at_risk_by(group, k), events, competing))
    parts = [_gray_in_stratum(n, d1, d2, rho) for n, d1, d2 in zip(*tables, strict=True)]
    observed, expected, variance = (np.sum(each, axis=0) for each in zip(*parts, strict=True))
    return _test(names, observed, expected, variance)


def _gray_in_stratum(
    n: Floats, d1: Floats, d2: Floats, rho: float
) -> tuple[Floats, Floats, Floats]:
    """Rows are times and columns are groups."""
    S, F = aalen_johansen(n, d1, d2)
    S_before = just_before(S, 1.0)
    uncensored = ratio(n, S_before)  # how many would be under observation had no one failed
    in_play = uncensored * (1 - just_before(F, 0.0))  # and of those, not yet failed from this cause
    d, total = d1.sum(axis=1), uncensored.sum(axis=1)
    pooled_step = d / total
    pooled = np.cumsum(pooled_step)
    left = 1 - just_before(pooled, 0.0)
    weight = np.maximum(left, 0) ** rho
    expected = (weight * ratio(d, in_play.sum(axis=1))) @ in_play

    # An event in group k moves the scores at once, and again through every later risk set.
    variance = np.zeros((n.shape[1],) * 2)
    pooled_hazard = np.divide(pooled_step, left, out=np.zeros(len(d)), where=left != 0)
    for k, own in enumerate(np.eye(n.shape[1])):
        at_once = (weight * uncensored[:, k])[:, None] * (own - uncensored / total[:, None])
        so_far = np.cumsum(at_once * pooled_hazard[:, None], axis=0)
        later = so_far[-1] - so_far
        leverage = ratio(1 - pooled, S[:, k])[:, None]
        by_event, by_competitor = at_once + (1 - leverage) * later, leverage * later
        events = ratio(pooled_step, uncensored[:, k]) * tie_correction(d, total * S_before[:, k])
        competitors = ratio(d2[:, k], uncensored[:, k] ** 2) * tie_correction(d2[:, k], n[:, k])
        for moves, spread in ((by_event, events), (by_competitor, competitors)):
            (rows,) = spread.nonzero()  # Few, for one group's competitors.
            moves = moves.take(rows, axis=0)
            variance += (moves.T * spread[rows]) @ moves
    return weight @ d1, expected, variance


def _groups(group: ArrayLike, rho: float) -> tuple[NDArray[Any], Integers]:
    if not 0 <= rho < np.inf:
        raise InputError(f"`rho` must be 0 or more, not {rho}.")
    names, codes = labels("group", group)
    if not 2 <= len(names) <= MOST_GROUPS:
        raise InputError(f"`group` must have 2 to {MOST_GROUPS} levels, not {len(names)}.")
    return names, codes


def _survival_before(sets: RiskSets, at_risk: Floats, events: Floats) -> Floats:
    """Each stratum's Kaplan-Meier curve, just before each time."""
    wiped_out = events == at_risk
    steps = np.log1p(-np.where(wiped_out, 0, events / at_risk))
    alive = sets.accumulate(wiped_out) == wiped_out
    return np.where(alive, np.exp(sets.accumulate(steps) - steps), 0.0)


def _test(names: NDArray[Any], observed: Floats, expected: Floats, variance: Floats) -> GroupTest:
    # V is singular: its rows sum to 0, and a group never at risk beside another adds nothing.
    values, vectors = np.linalg.eigh(variance)
    informative = values > 1e-11 * expected.sum()
    if not (df := int(np.count_nonzero(informative))):
        raise InputError(
            "The test has no variance: no event has two levels of `group` at risk and a survivor."
        )
    statistic = ((observed - expected) @ vectors)[informative] ** 2 @ (1 / values[informative])
    return GroupTest(float(statistic), df, names, observed, expected, variance)
