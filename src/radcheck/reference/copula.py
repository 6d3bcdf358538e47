"""Dependence apart from the marginal distributions."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, paired, vector


def average_ranks(values: Floats) -> Floats:
    """Ranks from 1 to n. Tied values share the mean of the ranks that they span."""
    _, position, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = np.cumsum(ties) - (ties - 1) / 2
    return ranks[position]


def empirical_copula(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    """Pseudo-observations (u, v): each variable's average ranks over n + 1.

    Dividing by n + 1 keeps them inside (0, 1), where normal quantiles are finite. They are
    unchanged by a strictly increasing map of either variable; a decreasing one sends u to 1 - u.

    >>> empirical_copula([2.0, 9.0, 2.0], [30, 10, 20])
    (array([0.375, 0.75 , 0.375]), array([0.75, 0.25, 0.5 ]))
    """
    paired(x=x, y=y)
    u, v = average_ranks(vector("x", x)), average_ranks(vector("y", y))
    return u / (len(u) + 1), v / (len(v) + 1)


def spearman(x: ArrayLike, y: ArrayLike) -> float:
    """Pearson's correlation of the pseudo-observations."""
    return float(np.asarray(np.corrcoef(*_varying_copula(x, y)))[0, 1])


def kendall(x: ArrayLike, y: ArrayLike) -> float:
    """Tau-b: concordant minus discordant pairs, over the geometric mean of the untied pairs."""
    from scipy.stats import kendalltau

    return float(kendalltau(*_varying_copula(x, y)).statistic)


def _varying_copula(x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
    u, v = empirical_copula(x, y)
    if not (np.ptp(u) and np.ptp(v)):
        raise InputError(f"`{'y' if np.ptp(u) else 'x'}` is constant, so it has no correlation.")
    return u, v
