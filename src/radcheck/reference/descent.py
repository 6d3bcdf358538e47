"""Gradients by the chain rule, a check on them, and descent along them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError, NoFiniteEstimate
from radcheck.reference.arrays import Floats, Frozen, count, matrix, paired, vector
from radcheck.reference.losses import Loss, elastic_net
from radcheck.reference.propagation import numerical_gradient

Objective: TypeAlias = Callable[[Floats], tuple[float, Floats]]
"""Parameters in; the value and its gradient out."""


def linear_risk(loss: Loss, X: ArrayLike, y: ArrayLike, *, ridge: float = 0.0) -> Objective:
    """The mean loss of f = Xβ, plus `ridge`·‖β‖²/2. Its gradient is Xᵀ(∂loss/∂f)/n + ridge·β."""
    paired(X=X, y=y)
    X, y = matrix("X", X), vector("y", y)

    def objective(beta: Floats) -> tuple[float, Floats]:
        if len(beta) != X.shape[1]:
            raise InputError(f"There are {len(beta)} parameters for {X.shape[1]} columns of `X`.")
        (values, slopes), (penalty, pull) = loss(y, X @ beta), elastic_net(beta, 0)
        return float(values.mean() + ridge * penalty), X.T @ slopes / len(y) + ridge * pull

    return objective


def network_risk(loss: Loss, X: ArrayLike, y: ArrayLike, hidden: int) -> Objective:
    """The mean loss of f = tanh(XW)v, with gradients by backpropagation. θ is W by rows, then v."""
    paired(X=X, y=y)
    X, y, hidden = matrix("X", X), vector("y", y), count("hidden", hidden)

    def objective(theta: Floats) -> tuple[float, Floats]:
        if len(theta) != (X.shape[1] + 1) * hidden:
            raise InputError(f"This network has {(X.shape[1] + 1) * hidden} parameters.")
        W, v = theta[:-hidden].reshape(-1, hidden), theta[-hidden:]
        H = np.tanh(X @ W)
        values, by_f = loss(y, H @ v)
        by_XW = np.outer(by_f, v) * (1 - H**2)
        return float(values.mean()), np.append(X.T @ by_XW, H.T @ by_f) / len(y)

    return objective


def gradient_error(objective: Objective, at: ArrayLike) -> float:
    """How far the stated gradient is from central differences. Under 1e-6, it is right."""
    at = vector("at", at)
    stated, measured = objective(at)[1], numerical_gradient(lambda theta: objective(theta)[0], at)
    size = np.linalg.norm(stated) + np.linalg.norm(measured)
    # Near a minimum both gradients vanish, and their rounding must not pass for an error.
    return float(np.linalg.norm(stated - measured) / max(float(size), 1e-3))


@dataclass(frozen=True, repr=False, eq=False)
class Descent(Frozen):
    parameters: Floats
    values: Floats
    """The objective at each step."""

    def __repr__(self) -> str:
        return f"Descent({len(self.values)} steps to {self.values[-1]:.6g} at {self.parameters})"


def gradient_descent(
    objective: Objective,
    start: ArrayLike,
    step: float,
    *,
    lasso: float = 0.0,
    tolerance: float = 1e-8,
    most_steps: int = 100_000,
) -> Descent:
    """θ ← θ - step·∇, until no parameter moves by more than `tolerance`·`step`.

    With `lasso`, each step then pulls θ towards 0 by step·lasso and stops there, which minimises
    the objective plus lasso·‖θ‖₁ and gives exact zeros. With a ridge too, that is the elastic net.
    """
    if not (step > 0 and lasso >= 0):
        raise InputError("`step` must be positive, and `lasso` 0 or more.")
    theta, values = vector("start", start), []
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(count("most_steps", most_steps)):
            value, gradient = objective(theta)
            values.append(value + lasso * np.abs(theta).sum())
            moved = theta - step * gradient
            if not (np.isfinite(value) and np.abs(moved).max() < 1e100):
                raise NoFiniteEstimate(f"Descent diverged. Use a `step` smaller than {step:g}.")
            moved = np.sign(moved) * np.maximum(np.abs(moved) - step * lasso, 0)
            if np.abs(moved - theta).max() <= tolerance * step:
                return Descent(moved, np.array(values))
            theta = moved
    raise NoFiniteEstimate(
        f"Descent had not settled after {most_steps} steps. Standardise the columns, change "
        "`step`, or add a penalty; at a kink, as in the hinge loss, raise `tolerance`."
    )
