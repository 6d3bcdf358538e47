"""The texture lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def first_order(image: np.ndarray, mask: np.ndarray) -> tuple[float, float, float, float]:
    """Return the mean, variance, skewness and excess kurtosis of the region."""
    raise NotImplementedError("task 1: write first_order")


def glcm(image: np.ndarray, mask: np.ndarray, bins: int) -> tuple[float, float, float, float]:
    """Return the contrast, homogeneity, energy and entropy, averaged over four directions."""
    raise NotImplementedError("tasks 2 to 4: write glcm")
