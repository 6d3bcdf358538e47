"""Lose values and corrupt labels on purpose, to see what each does."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError, unknown
from radcheck.reference.arrays import Flags, Floats, Seed, binary, paired, probabilities, vector
from radcheck.reference.copula import average_ranks
from radcheck.reference.missingness import mean_if_missing_at_random

Mechanism = Literal["MCAR", "MAR", "MNAR"]


def make_missing(
    values: ArrayLike,
    mechanism: Mechanism,
    share: float,
    *,
    driver: ArrayLike | None = None,
    rng: Seed,
) -> Floats:
    """A copy with about `share` of the values NaN.

    MCAR loses any value alike. MAR loses more where `driver`, an observed variable, is high. MNAR
    loses more of the high values themselves. The chance rises in a straight line with the rank.
    """
    if mechanism not in get_args(Mechanism):
        raise unknown("mechanism", mechanism, get_args(Mechanism))
    if (driver is None) == (mechanism == "MAR"):
        raise InputError("`driver` is needed by MAR, and only by MAR.")
    paired(values=values, driver=driver)
    values, share = vector("values", values), float(probabilities("share", share))
    cause = values if driver is None else vector("driver", driver)
    tilt = 0 if mechanism == "MCAR" else 2 * min(share, 1 - share)
    chance = share + tilt * ((average_ranks(cause) - 0.5) / len(values) - 0.5)
    return np.where(np.random.default_rng(rng).random(len(values)) < chance, np.nan, values)


@dataclass(frozen=True)
class MissingnessBias:
    """Errors of the estimated mean, in standard deviations of the variable."""

    complete_cases: float
    weighted: float


def missingness_bias(
    mechanism: Mechanism, share: float = 0.3, n: int = 100_000, *, rng: Seed
) -> MissingnessBias:
    """Weighting by an observed group repairs MAR, is needless under MCAR, and fails for MNAR."""
    rng = np.random.default_rng(rng)
    group = rng.integers(0, 2, n)
    values = 0.6 * (2 * group - 1) + 0.8 * rng.standard_normal(n)
    driver = group if mechanism == "MAR" else None
    seen = make_missing(values, mechanism, share, driver=driver, rng=rng)
    estimates = np.nanmean(seen), mean_if_missing_at_random(seen, group)
    return MissingnessBias(*(float(each - values.mean()) for each in estimates))


def mislabel(y: ArrayLike, sensitivity: ArrayLike, specificity: ArrayLike, *, rng: Seed) -> Flags:
    """Labels from an imperfect reference standard. Give arrays for error that differs by row."""
    y = binary("y", y)
    right = np.where(
        y, probabilities("sensitivity", sensitivity), probabilities("specificity", specificity)
    )
    return np.asarray(y == (np.random.default_rng(rng).random(len(y)) < right))
