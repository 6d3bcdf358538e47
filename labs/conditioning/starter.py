"""The conditioning lab. Read handout.md, fill in the function, and run `radcheck lab check`."""

import numpy as np


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the beta, of shape (p,), that minimises the length of y - X @ beta."""
    raise NotImplementedError("tasks 1 to 3: write least_squares")
