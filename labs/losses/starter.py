"""The losses lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def squared_loss(X: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean halved squared error of the scores X @ beta, and its gradient in beta."""
    raise NotImplementedError("task 1: write squared_loss")


def cross_entropy_loss(X: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean cross-entropy of the scores X @ beta, and its gradient in beta."""
    raise NotImplementedError("task 2: write cross_entropy_loss")


def poisson_loss(X: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean Poisson loss of the scores X @ beta, and its gradient in beta."""
    raise NotImplementedError("task 3: write poisson_loss")


def hinge_loss(X: np.ndarray, y: np.ndarray, beta: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the mean hinge loss of the scores X @ beta, and its gradient in beta."""
    raise NotImplementedError("task 4: write hinge_loss")
