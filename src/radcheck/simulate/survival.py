"""Synthetic follow-up whose true curves are known."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Floats, Integers, Seed, refuse, vector


def competing_risks(
    n: int, hazards: ArrayLike = (0.06, 0.20), longest_follow_up: float = 12.0, *, rng: Seed
) -> tuple[Floats, Integers]:
    """Time and cause under constant cause-specific hazards and uniform censoring.

    The defaults are the yearly hazards of Ivanova and Dinov, BPAD section 8.8.6.
    """
    hazards = vector("hazards", hazards)
    refuse("hazards", hazards <= 0, "is not positive")
    rng = np.random.default_rng(rng)
    censoring = rng.uniform(0, longest_follow_up, n)
    latent = np.column_stack([censoring, rng.exponential(1 / hazards, (n, len(hazards)))])
    return latent.min(axis=1), latent.argmin(axis=1)
