"""Synthetic follow-up whose true curves are known."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Flags, Floats, Integers, Seed, refuse, vector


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


def immortal_time(n: int = 900, *, rng: Seed) -> tuple[Floats, Flags, Floats]:
    """Time, event, and the time of an exposure that has no effect at all (NaN if never).

    As in BPAD section 8.8.5, the yearly event rate is 0.25, censoring is uniform over 8 years, and
    55% of those still followed at half a year are exposed then.
    """
    rng = np.random.default_rng(rng)
    failure, censoring = rng.exponential(4, n), rng.uniform(0, 8, n)
    time = np.minimum(failure, censoring)
    return time, failure <= censoring, np.where((time > 0.5) & (rng.random(n) < 0.55), 0.5, np.nan)


def proportional_hazards(
    n: int, coef: ArrayLike, *, whole_days: bool = True, rng: Seed
) -> tuple[Floats, Flags, Floats]:
    """Days, event and standard normal covariates, with up to ten years of follow-up."""
    coef, rng = vector("coef", coef), np.random.default_rng(rng)
    X = rng.standard_normal((n, len(coef)))
    failure, censoring = rng.exponential(1500 / np.exp(X @ coef)), rng.uniform(0, 3650, n)
    time = np.minimum(failure, censoring)
    return np.ceil(time) if whole_days else time, failure <= censoring, X
