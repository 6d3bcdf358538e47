"""Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def endpoint(
    event_days: np.ndarray, contact_days: np.ndarray, minimum: float
) -> tuple[np.ndarray, np.ndarray]:
    """Return (time, event) for each row: the earliest event, or else the latest contact. Both are
    NaN for a patient with no day at all, or with a time below `minimum`."""
    raise NotImplementedError("tasks 1 and 2: write endpoint")


def median_follow_up(time: np.ndarray, event: np.ndarray) -> float:
    """Return the median of the reverse Kaplan-Meier curve."""
    raise NotImplementedError("task 3: write median_follow_up")


def peto_logrank(time: np.ndarray, event: np.ndarray, group: np.ndarray) -> float:
    """Return the log-rank chi-squared statistic, weighted by pooled survival just before each
    event time. `group` is 0, 1, 2, ..."""
    raise NotImplementedError("task 4: write peto_logrank")
