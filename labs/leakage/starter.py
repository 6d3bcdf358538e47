"""The leakage lab. Read handout.md, fill in the function, and run `radcheck lab check`."""

import numpy as np


def out_of_fold_scores(X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Return one score for each row, from a model that never saw that row's fold."""
    raise NotImplementedError("tasks 1 to 3: write out_of_fold_scores")
