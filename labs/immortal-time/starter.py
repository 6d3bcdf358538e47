"""The immortal-time lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def landmark(
    time: np.ndarray, event: np.ndarray, exposed_at: np.ndarray, at: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return (time, event, exposed) as seen from the landmark `at`, with an entry for every
    patient: NaN in all three for anyone who is left out."""
    raise NotImplementedError("tasks 1 and 2: write landmark")


def person_time(
    time: np.ndarray, event: np.ndarray, exposed_at: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return (events, person_time). Each is a pair: unexposed, then exposed."""
    raise NotImplementedError("tasks 3 and 4: write person_time")
