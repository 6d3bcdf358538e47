"""The classifiers lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def logistic_regression(X: np.ndarray, y: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
    """Return the intercept and slopes that minimise the summed log loss plus the penalty."""
    raise NotImplementedError("task 1: write logistic_regression")


def nearest_neighbours(train: np.ndarray, y: np.ndarray, test: np.ndarray, k: int) -> np.ndarray:
    """Return the share of class 1 among each test row's k nearest training rows."""
    raise NotImplementedError("task 2: write nearest_neighbours")


def tree_split(x: np.ndarray, y: np.ndarray) -> tuple[float, float]:
    """Return the threshold on x that lowers the Gini impurity most, and by how much."""
    raise NotImplementedError("task 3: write tree_split")


def kernel_ridge(
    train: np.ndarray, y: np.ndarray, test: np.ndarray, gamma: float, penalty: float
) -> np.ndarray:
    """Return each test row's prediction from ridge regression with a Gaussian kernel."""
    raise NotImplementedError("task 4: write kernel_ridge")
