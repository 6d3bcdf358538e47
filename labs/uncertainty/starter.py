"""The uncertainty lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def delta_method(mean: np.ndarray, covariance: np.ndarray, powers: np.ndarray) -> float:
    """Return the first-order standard deviation of the product of u ** powers."""
    raise NotImplementedError("task 1: write delta_method")


def rician(magnitude: np.ndarray, signal: float, sigma: float) -> np.ndarray:
    """Return the natural logarithm of the Rician density at each magnitude."""
    raise NotImplementedError("task 2: write rician")


def bland_altman(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float, float]:
    """Return the bias of a - b, its lower and upper limits, and the slope of its spread."""
    raise NotImplementedError("task 3: write bland_altman")
