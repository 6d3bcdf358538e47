"""The survival lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def logrank(time: np.ndarray, event: np.ndarray, group: np.ndarray) -> float:
    """Return the log-rank chi-squared statistic. `group` is 0, 1, 2, ..."""
    raise NotImplementedError("tasks 1 and 2: write logrank")


def cox(time: np.ndarray, event: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (coef, se): log hazard ratios and their standard errors, with Efron's ties."""
    raise NotImplementedError("tasks 3 and 4: write cox")


def concordance(time: np.ndarray, event: np.ndarray, risk: np.ndarray) -> float:
    """Return Harrell's C. A higher `risk` means an earlier event."""
    raise NotImplementedError("task 5: write concordance")
