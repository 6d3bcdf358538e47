"""The copula lab. Read handout.md, fill in the function, and run `radcheck lab check`."""

import numpy as np


def empirical_copula(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (u, v): the ranks of x and of y over n + 1. Tied values share their mean rank."""
    raise NotImplementedError("tasks 1 to 3: write empirical_copula")
