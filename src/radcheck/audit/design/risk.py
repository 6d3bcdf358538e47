"""The risk of the event over time, allowing for late entry if the study has any."""

from collections.abc import Callable

import numpy as np

from radcheck.audit import design
from radcheck.audit.design.endpoints import FollowUp
from radcheck.audit.stats.design_matrix import fitting
from radcheck.audit.study import Study
from radcheck.reference.arrays import Flags, Floats
from radcheck.reference.survival.incidence import aalen_johansen
from radcheck.reference.survival.risk_sets import RiskSets
from radcheck.reference.survival.ties import position_after

Curve = Callable[[Floats], Floats]


def incidence(study: Study, seen: FollowUp, event: Flags, competing: Flags) -> Curve:
    """The Aalen-Johansen estimate. With nothing `competing` it is 1 - KM."""
    entry, kept = None, np.ones(len(seen.rows), dtype=bool)
    if study.plan.entry:
        entry = np.maximum(design.elapsed(study, study.plan.entry), 0)[seen.rows]
        kept = entry < seen.time
    with fitting("The cumulative incidence"):
        sets = RiskSets(seen.time[kept], None if entry is None else entry[kept])
    leaving = (sets.leaving(each[kept]) for each in (event, competing))
    risk = np.append(0, aalen_johansen(sets.at_risk(), *leaving)[1])
    return lambda times: risk[position_after(sets.times, np.asarray(times), sets.tolerance)]


def risk_of_the_event(study: Study, seen: FollowUp) -> Curve:
    return incidence(study, seen, seen.event, seen.cause == 2)
