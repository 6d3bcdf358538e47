"""The collinearity lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def preprocessor(train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """Return the test rows, filled and standardised with what the training rows teach."""
    raise NotImplementedError("task 1: write preprocessor")


def vif(X: np.ndarray) -> np.ndarray:
    """Return the variance inflation factor of each column."""
    raise NotImplementedError("task 2: write vif")


def pca(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the variances, largest first, and the components as rows."""
    raise NotImplementedError("task 3: write pca")
