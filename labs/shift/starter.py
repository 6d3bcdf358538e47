"""The shift lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def smd(a: np.ndarray, b: np.ndarray) -> float:
    """Return the standardised mean difference, a less b."""
    raise NotImplementedError("task 1: write smd")


def ks_distance(a: np.ndarray, b: np.ndarray) -> float:
    """Return the widest gap between the two empirical distribution functions."""
    raise NotImplementedError("task 2: write ks_distance")


def harmonise(
    train: np.ndarray, train_site: np.ndarray, test: np.ndarray, test_site: np.ndarray
) -> np.ndarray:
    """Return each test row, standardised by the training rows of its own site."""
    raise NotImplementedError("task 3: write harmonise")
