"""The study-design lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np


def effective_sample_size(sizes: np.ndarray, icc: float) -> float:
    """Return how many independent rows would estimate the mean as precisely as these do."""
    raise NotImplementedError("task 1: write effective_sample_size")


def grouped_folds(y: np.ndarray, patient: np.ndarray, k: int) -> np.ndarray:
    """Return each row's fold, from 0 to k - 1, keeping patients whole and sharing out classes."""
    raise NotImplementedError("task 2: write grouped_folds")


def label_noise(auc: float, prevalence: float, sensitivity: float, specificity: float) -> float:
    """Return the AUC that a score shows against labels of this sensitivity and specificity."""
    raise NotImplementedError("task 3: write label_noise")
