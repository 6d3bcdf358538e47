"""The evaluation lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def auc(y: np.ndarray, scores: np.ndarray) -> float:
    """Return the chance that a case outscores a control. A tie counts one half."""
    raise NotImplementedError("task 1: write auc")


def average_precision(y: np.ndarray, scores: np.ndarray) -> float:
    """Return the mean, over the cases, of the precision at each case's own score."""
    raise NotImplementedError("task 2: write average_precision")


def brier(y: np.ndarray, p: np.ndarray) -> tuple[float, float]:
    """Return the Brier score, and its skill against always predicting the prevalence."""
    raise NotImplementedError("task 3: write brier")


def net_benefit(
    y: np.ndarray, p: np.ndarray, thresholds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (benefit, wins): at each threshold, the net benefit and whether it beats both
    treating all and treating none."""
    raise NotImplementedError("task 4: write net_benefit")
