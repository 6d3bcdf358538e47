"""The bias-variance lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def ridge(X: np.ndarray, y: np.ndarray, penalty: float) -> tuple[float, np.ndarray]:
    """Return the intercept and the slopes, with only the slopes penalised."""
    raise NotImplementedError("task 1: write ridge")


def bias_variance(
    predictions: np.ndarray, truth: np.ndarray, noise_sd: float
) -> tuple[float, float, float]:
    """Return squared bias, variance and expected error. Each row of predictions is one refit."""
    raise NotImplementedError("task 2: write bias_variance")


def nested_cv(X: np.ndarray, y: np.ndarray, folds: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Return each row's ridge prediction, tuned and fitted without that row's fold."""
    raise NotImplementedError("task 3: write nested_cv")
