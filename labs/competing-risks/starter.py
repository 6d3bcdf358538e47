"""The competing-risks lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def kaplan_meier(time: np.ndarray, event: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return survival at each time in `at`. `event` is 1 for the event and 0 for censoring."""
    raise NotImplementedError("task 1: write kaplan_meier")


def cumulative_incidence(time: np.ndarray, cause: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Return the incidence of cause 1 at each time in `at`. `cause` is 0 for censoring."""
    raise NotImplementedError("tasks 2 and 3: write cumulative_incidence")
