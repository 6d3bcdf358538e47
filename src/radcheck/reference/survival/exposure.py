"""Exposure that begins during follow-up, handled without immortal time.

To be treated on day 60 one must live to day 60. Calling that patient treated from day 0 credits
the treatment with 60 days in which death was impossible.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import (
    Flags,
    Floats,
    Frozen,
    Integers,
    binary,
    data_frame,
    paired,
    refuse,
    vector,
)
from radcheck.reference.survival.risk_sets import follow_up
from radcheck.reference.survival.ties import tied_times

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class ExposureRows(Frozen):
    """Rows for `cox(rows.time, rows.event, rows.exposed, entry=rows.entry)`."""

    patient: Integers
    """Each row's position in the input, for looking up other covariates."""
    entry: Floats
    time: Floats
    event: Flags
    exposed: Flags

    def to_frame(self) -> pd.DataFrame:
        return data_frame(vars(self))

    def __repr__(self) -> str:
        return (
            f"ExposureRows({len(self.time)} rows of {len(np.unique(self.patient))} patients, "
            f"{self.exposed.sum()} exposed, {self.event.sum()} events)"
        )


def landmark(time: ArrayLike, event: ArrayLike, exposed_at: ArrayLike, at: float) -> ExposureRows:
    """Keep those still followed after `at`, class them as they were then, and restart the clock.

    `exposed_at` is NaN for someone never exposed. Exposure at the landmark itself counts; anyone
    exposed later stays in the unexposed group.

    >>> rows = landmark([1, 5, 9], [1, 1, 0], [np.nan, 2, 3], at=2)
    >>> rows.time, rows.exposed
    (array([3., 7.]), array([ True, False]))
    """
    time, event, switch, tolerance = _exposure_data(time, event, exposed_at)
    (at,) = follow_up([at], "at")
    kept = np.flatnonzero(time > at + tolerance)
    if not len(kept):
        raise InputError(f"No one is followed past the landmark, `at` = {at:g}.")
    exposed = switch[kept] <= at + tolerance
    return ExposureRows(kept, np.zeros(len(kept)), time[kept] - at, event[kept], exposed)


def time_varying_exposure(time: ArrayLike, event: ArrayLike, exposed_at: ArrayLike) -> ExposureRows:
    """Split each patient's follow-up into (0, exposed_at], unexposed, and (exposed_at, time].

    Exposure at the very time of exit comes too late to count. Someone censored at time 0 has no
    follow-up, and so no row.
    """
    time, event, switch, _ = _exposure_data(time, event, exposed_at)
    refuse("time", event & (time == 0), "is 0 for an event", "Add a constant to every time.")
    switches = switch < time
    before, after = np.flatnonzero(switch > 0), np.flatnonzero(switches)
    patient = np.concatenate([before, after])
    columns = (
        patient,
        np.concatenate([np.zeros(len(before)), switch[after]]),
        np.concatenate([switch[before], time[after]]),
        np.concatenate([(event & ~switches)[before], event[after]]),
        np.arange(len(patient)) >= len(before),
    )
    order = np.argsort(patient, kind="stable")
    return ExposureRows(*(np.asarray(column)[order] for column in columns))


def _exposure_data(
    time: ArrayLike, event: ArrayLike, exposed_at: ArrayLike
) -> tuple[Floats, Flags, Floats, float]:
    """Exits, events, the end of each unexposed period, and the tolerance that tied the times."""
    paired(time=time, event=event, exposed_at=exposed_at)
    if np.asarray(exposed_at).dtype == bool or str(getattr(exposed_at, "dtype", "")) == "boolean":
        raise InputError(
            "`exposed_at` is the time at which exposure began, or NaN. It is not a flag."
        )
    exposed_at = vector("exposed_at", exposed_at, allow_nan=True)
    refuse("exposed_at", exposed_at < 0, "is negative", "Use 0 for exposure from the start.")
    time = follow_up(time)
    # These are the entries and exits that a fit will pool, 0 among them.
    times, place, tolerance = tied_times(np.concatenate([[0], time, np.fmin(exposed_at, time)]))
    time, switch = times[place[1:]].reshape(2, -1)
    return time, binary("event", event), switch, tolerance
