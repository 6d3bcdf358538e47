"""How long patients were watched, and how to stand in for those who were lost."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Flags, Floats, binary, paired, refuse
from radcheck.reference.survival.product_limit import KaplanMeier, kaplan_meier, product_limit
from radcheck.reference.survival.risk_sets import RiskSets, follow_up, just_before
from radcheck.reference.survival.ties import position_after


def reverse_kaplan_meier(time: ArrayLike, event: ArrayLike) -> KaplanMeier:
    """Kaplan-Meier with censoring as the event. Its `.median` is the median follow-up.

    The median of the observed times is too short, because an early death is not short follow-up.
    """
    paired(time=time, event=event)
    return kaplan_meier(time, ~binary("event", event))


def censoring_weights(time: ArrayLike, event: ArrayLike, *, horizon: float | None = None) -> Floats:
    """Inverse-probability-of-censoring weights, with which a plain mean reproduces Kaplan-Meier.

    With G the chance of still being followed, an event at t gets 1/G(t-), someone followed past
    `horizon` gets 1/G(horizon), and someone censored by then gets 0.

    >>> censoring_weights([1, 2, 3, 4], [1, 0, 1, 0], horizon=3.5)
    array([1. , 0. , 1.5, 1.5])
    """
    paired(time=time, event=event)
    sets, event = RiskSets(time), binary("event", event)
    followed = still_followed(sets, event)
    weights = event / just_before(followed, 1.0)[sets.last]
    if horizon is not None:
        passed = int(position_after(sets.times, follow_up([horizon], "horizon")[0], sets.tolerance))
        if passed == len(sets.times) and followed[-1] == 0:
            raise InputError(f"No one was followed past the `horizon` of {horizon:g}.")
        weights[sets.last >= passed] = 1 / np.append(1.0, followed)[passed]
    return weights


def still_followed(sets: RiskSets, event: Flags, weights: Floats | None = None) -> Floats:
    """G(t). At a tied time the events come first, so they are not at risk of censoring then."""
    each = np.ones(len(event)) if weights is None else weights
    at_risk = sets.at_risk(weights) - sets.leaving(each * event)
    return product_limit(at_risk, sets.leaving(each * ~event))


def signed_times(time: ArrayLike, event: ArrayLike) -> Floats:
    """Labels for XGBoost's `survival:cox` objective: the time, negated where it is censored.

    >>> signed_times([5, 8], [1, 0])
    array([ 5., -8.])
    """
    paired(time=time, event=event)
    time = follow_up(time)
    # XGBoost keeps labels in single precision, where a tiny time is 0 too.
    refuse(
        "time",
        time < np.finfo(np.float32).tiny,
        "is 0",
        "Its sign cannot carry the event. Drop those rows, or add a constant to every time.",
    )
    return np.where(binary("event", event), time, -time)
