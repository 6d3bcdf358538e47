import numpy as np


def landmark(time, event, exposed_at, at):
    return tuple(np.where(time > at, x, np.nan) for x in (time - at, event, exposed_at <= at))


def person_time(time, event, exposed_at):
    split = exposed_at < time
    wait = np.where(split, exposed_at, time)
    events = np.array([event[~split].sum(), event[split].sum()])
    return events, np.array([wait.sum(), (time - wait).sum()])
