"""The predictive-value lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def operating_point(y: np.ndarray, scores: np.ndarray, threshold: float) -> tuple[float, float]:
    """Return sensitivity and specificity, when a score of at least threshold is positive."""
    raise NotImplementedError("task 1: write operating_point")


def predictive_value(
    sensitivity: float, specificity: float, prevalence: float
) -> tuple[float, float]:
    """Return the positive and the negative predictive value."""
    raise NotImplementedError("task 2: write predictive_value")


def prevalence_adjustment(p: np.ndarray, source: float, target: float) -> np.ndarray:
    """Move probabilities that are calibrated at prevalence source to prevalence target."""
    raise NotImplementedError("task 3: write prevalence_adjustment")
