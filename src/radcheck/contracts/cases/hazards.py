"""Cases and tools that the contracts for hazard regression share."""

from collections.abc import Callable

import numpy as np
from hypothesis.strategies import SearchStrategy

from radcheck.contracts.contract import Case
from radcheck.contracts.drawing import record, seeds, where, whole
from radcheck.reference.arrays import Floats
from radcheck.reference.survival.coefficients import Coefficients

# Iterative fits stop at different points. Rules for ties differ by a hundred times this.
FIT_TOLERANCE = 1e-4


def cohorts(
    fit: Callable[[Case], Coefficients],
    *,
    causes: int,
    tied: bool,
    censored: bool = True,
    earliest: int = 0,
) -> SearchStrategy[Case]:
    """Small cohorts on which `fit` has a clear maximum: time, status, X and entry."""

    def cohort(size: Case) -> Case:
        rng, n = np.random.default_rng(size["seed"]), size["rows"]
        time = earliest + (rng.integers(0, 4, n) if tied else rng.permutation(n))
        statuses = [0] * censored + [1, *range(1, causes + 1)]
        return {
            "time": time.tolist(),
            "status": rng.choice(statuses, n).tolist(),
            "X": rng.integers(0, 4, (n, size["columns"])).tolist(),
            "entry": (rng.integers(0, np.maximum(time, 1)) * rng.integers(0, 2, n)).tolist(),
        }

    def has_a_clear_maximum(case: Case) -> bool:
        result = fit(case)
        size = np.abs(result.coef)
        return bool(((size > 0.02) & (size < 1) & (result.se > 0.05) & (result.se < 1)).all())

    sizes = record(rows=whole(5, 20), columns=whole(1, 2), seed=seeds())
    return where(sizes.map(cohort), has_a_clear_maximum)


def newton(derivatives: Callable[[Floats], tuple[Floats, Floats]], p: int) -> Floats:
    """The β at which the score is 0, from β = 0. `derivatives` gives score and information."""
    beta = np.zeros(p)
    for _ in range(50):
        score, information = derivatives(beta)
        step = np.linalg.solve(information, score)
        # The step's length in standard errors, which does not depend on the units of X.
        length = np.sqrt(abs(score @ step))
        beta += step / max(1.0, length / 2)
        if length < 1e-10:
            break
    return beta
