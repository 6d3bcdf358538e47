"""The feature-robustness lab. Read handout.md, fill this in, and run `radcheck lab check`."""

import numpy as np


def feature_variation(
    phantom: np.ndarray, clinical: np.ndarray, left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (iav, iwv, cmv), each with one value for each feature."""
    raise NotImplementedError("tasks 1 and 2: write feature_variation")


def icc(first: np.ndarray, second: np.ndarray) -> float:
    """Return ICC(2,1), the absolute agreement of single measurements."""
    raise NotImplementedError("task 3: write icc")
