import numpy as np


def hazards(time, event):
    steps = np.unique(time)
    return steps, np.array([np.mean(event[time >= t] & (time[time >= t] == t)) for t in steps])


def kaplan_meier(time, event, at):
    steps, hazard = hazards(time, event == 1)
    return np.r_[1, np.cumprod(1 - hazard)][np.searchsorted(steps, at, side="right")]


def cumulative_incidence(time, cause, at):
    steps, hazard = hazards(time, cause == 1)
    before = np.r_[1, kaplan_meier(time, cause > 0, steps[:-1])]
    return np.r_[0, np.cumsum(before * hazard)][np.searchsorted(steps, at, side="right")]
