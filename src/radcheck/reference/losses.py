"""Losses of a score f, each returning its values and their slopes in f, one a row."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, binary, paired, refuse, vector

Loss: TypeAlias = Callable[[ArrayLike, ArrayLike], tuple[Floats, Floats]]


def squared(y: ArrayLike, f: ArrayLike) -> tuple[Floats, Floats]:
    """(f - y)²/2: minus the log-likelihood of a normal outcome, up to a constant."""
    paired(y=y, f=f)
    error = vector("f", f) - vector("y", y)
    return error**2 / 2, error


def cross_entropy(y: ArrayLike, f: ArrayLike) -> tuple[Floats, Floats]:
    """ln(1 + eᶠ) - y·f, with f the log-odds. Forming the probability first would overflow."""
    paired(y=y, f=f)
    sign = np.where(binary("y", y), 1.0, -1.0)
    margin = sign * vector("f", f)
    return np.logaddexp(0, -margin), -sign * np.exp(-np.logaddexp(0, margin))


def hinge(y: ArrayLike, f: ArrayLike) -> tuple[Floats, Floats]:
    """max(0, 1 - s·f), where s is +1 for y = 1 and -1 for y = 0. At the kink the slope is 0."""
    paired(y=y, f=f)
    sign = np.where(binary("y", y), 1.0, -1.0)
    shortfall = np.maximum(1 - sign * vector("f", f), 0)
    return shortfall, -sign * (shortfall > 0)


def poisson(y: ArrayLike, f: ArrayLike) -> tuple[Floats, Floats]:
    """eᶠ - y·f, with f the log of the mean count. The constant ln y! is left out."""
    paired(y=y, f=f)
    y, f = vector("y", y), vector("f", f)
    refuse("y", y < 0, "is negative")
    return np.exp(f) - y * f, np.exp(f) - y


def elastic_net(beta: ArrayLike, l1_share: float) -> tuple[float, Floats]:
    """α‖β‖₁ + (1 - α)‖β‖²/2 with α = `l1_share`, and its gradient, taking |β|' = 0 at 0."""
    if not 0 <= l1_share <= 1:
        raise InputError(f"`l1_share` must lie in [0, 1], not {l1_share}.")
    beta = vector("beta", beta)
    value = l1_share * np.abs(beta).sum() + (1 - l1_share) * beta @ beta / 2
    return float(value), l1_share * np.sign(beta) + (1 - l1_share) * beta
