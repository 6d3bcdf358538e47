"""How much information a study holds, and how much it needs."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import (
    Floats,
    count,
    labels,
    matrix,
    number,
    paired,
    probabilities,
    refuse,
    two_classes,
    vector,
)
from radcheck.reference.utility import predictive_values

_MOST_POINTS = 5000


def intraclass_correlation(values: ArrayLike, patient: ArrayLike) -> float:
    """The share of variance that lies between patients: ICC(1) by one-way analysis of variance.

    Patients may have unequal numbers of rows. By chance the estimate can be negative.

    >>> round(intraclass_correlation([1, 3, 7, 9], ["a", "a", "b", "b"]), 4)
    0.8947
    """
    paired(values=values, patient=patient)
    values, who = vector("values", values), labels("patient", patient)[1]
    sizes, n = np.bincount(who), len(values)
    if not 1 < len(sizes) < n or np.ptp(values) == 0:
        raise InputError("`values` must vary, over two patients or more, one with several rows.")
    means = np.bincount(who, values) / sizes
    between = sizes @ (means - values.mean()) ** 2 / (len(sizes) - 1)
    within = ((values - means[who]) ** 2).sum() / (n - len(sizes))
    typical_size = (n - sizes @ sizes / n) / (len(sizes) - 1)
    return float((between - within) / (between + (typical_size - 1) * within))


def effective_sample_size(sizes: ArrayLike, icc: float) -> float:
    """How many independent rows would give the mean of all rows the same variance.

    `sizes` has each patient's number of rows. The result is N/(1 + (m - 1)·icc), where m = Σm²/N
    is the size of the patient that an average row belongs to.

    >>> round(effective_sample_size([100] * 200, 0.8), 1)
    249.4
    """
    sizes, rho = vector("sizes", sizes), probabilities("icc", number("icc", icc))
    refuse("sizes", (sizes < 1) | (sizes % 1 > 0), "is not a count of rows")
    return float(sizes.sum() / (1 + (sizes @ sizes / sizes.sum() - 1) * rho))


def events_per_parameter(y: ArrayLike, parameters: int) -> float:
    """The rarer class over the candidate parameters, counting those that screening later drops."""
    is_case = two_classes("y", y)
    return float(min(is_case.sum(), (~is_case).sum()) / count("parameters", parameters))


@dataclass(frozen=True)
class SampleSize:
    """The patients that each criterion needs. `n` meets all three."""

    n: int
    events: int
    for_shrinkage: int
    for_optimism: int
    for_mean_risk: int
    r_squared: float


def minimum_sample_size(
    parameters: int,
    prevalence: float,
    *,
    r_squared: float | None = None,
    auc: float | None = None,
    shrinkage: float = 0.9,
) -> SampleSize:
    """Riley's criteria for developing a model of a binary outcome, as in `pmsampsize`.

    They ask for an expected shrinkage factor of at least `shrinkage`, optimism in Nagelkerke's R²
    of at most 0.05, and the mean risk to within 0.05. Give the expected Cox-Snell `r_squared`, or
    the expected `auc`.

    >>> minimum_sample_size(24, 0.174, r_squared=0.288).n
    662
    """
    parameters = count("parameters", parameters)
    if not (0 < number("prevalence", prevalence) < 1 and 0 < number("shrinkage", shrinkage) < 1):
        raise InputError("`prevalence` and `shrinkage` must lie between 0 and 1.")
    if (r_squared is None) == (auc is None):
        raise InputError("Give exactly one of `r_squared` and `auc`.")
    null = prevalence * math.log(prevalence) + (1 - prevalence) * math.log(1 - prevalence)
    ceiling = 1 - math.exp(2 * null)
    r2 = _r_squared_at(number("auc", auc), prevalence) if r_squared is None else r_squared
    if not 0 < r2 < min(ceiling, shrinkage):
        raise InputError(f"`r_squared` must lie between 0 and {min(ceiling, shrinkage):.3f} here.")

    def to_shrink_by(factor: float) -> int:
        return math.ceil(parameters / ((factor - 1) * math.log(1 - r2 / factor)))

    for_mean_risk = math.ceil((1.96 / 0.05) ** 2 * prevalence * (1 - prevalence))
    each = to_shrink_by(shrinkage), to_shrink_by(r2 / (r2 + 0.05 * ceiling)), for_mean_risk
    return SampleSize(max(each), math.ceil(max(each) * prevalence), *each, r2)


def _r_squared_at(auc: float, prevalence: float) -> float:
    """Cox-Snell's R² when the score is normal, with one variance, in each class."""
    if not 0.5 < auc < 1:
        raise InputError(f"`auc` must lie between 0.5 and 1, not {auc}.")
    gap, (nodes, weights) = (
        math.sqrt(2) * NormalDist().inv_cdf(auc),
        np.polynomial.hermite_e.hermegauss(80),
    )
    gain = 0.0
    for share in (prevalence, 1 - prevalence):
        log_odds = math.log(share / (1 - share)) + gap * (nodes + gap / 2)
        gain -= share * (weights @ np.logaddexp(0, -log_odds) / weights.sum() + math.log(share))
    return 1 - math.exp(-2 * gain)


def auc_under_label_error(
    true_auc: ArrayLike, prevalence: ArrayLike, sensitivity: ArrayLike, specificity: ArrayLike
) -> Floats:
    """The AUC seen against labels of this accuracy. With `true_auc` = 1 it is the ceiling.

    Each labelled class is a mixture of the true ones, so the excess over 0.5 shrinks by the labels'
    PPV + NPV - 1. The errors must not depend on the features; if they do, the bias can go either
    way.
    """
    of_labels = predictive_values(sensitivity, specificity, prevalence)
    return 0.5 + (probabilities("true_auc", true_auc) - 0.5) * (of_labels.ppv + of_labels.npv - 1)


@dataclass(frozen=True)
class DistanceConcentration:
    nearest_over_farthest: float
    relative_spread: float
    """The standard deviation of the distances over their mean."""


def distance_concentration(X: ArrayLike) -> DistanceConcentration:
    """How alike all pairwise distances are. As columns are added, "nearest" stops meaning much."""
    from scipy.spatial.distance import pdist

    X = matrix("X", X)
    if not 3 <= len(X) <= _MOST_POINTS or not np.ptp(X, axis=0).any():
        raise InputError(f"`X` must have 3 to {_MOST_POINTS} rows, not all the same.")
    d = pdist(X)
    return DistanceConcentration(float(d.min() / d.max()), float(d.std(ddof=1) / d.mean()))
