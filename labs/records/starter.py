"""The records lab. Read handout.md, write the functions, and run `radcheck lab check`."""

import numpy as np

NUMBER, ABOVE, BELOW, NOT_APPLICABLE, SENTINEL, MISSING = range(6)


def parse_cell(texts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each cell's state, and its number or bound (NaN if it has neither)."""
    raise NotImplementedError("tasks 1 and 2: write parse_cell")


def missingness(values: np.ndarray, group: np.ndarray) -> float:
    """Estimate the mean of all rows, when NaN is missing at random within each group."""
    raise NotImplementedError("task 3: write missingness")
