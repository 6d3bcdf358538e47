"""How error in measurements carries into what is computed from them."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Seed, count, number, numbers, paired, refuse, vector
from radcheck.reference.intervals import Estimate, percentile_interval, wald

_STEP = 1e-5


def delta_method(
    g: Callable[[Floats], float], mean: ArrayLike, covariance: ArrayLike, *, level: float = 0.95
) -> Estimate:
    """g at the mean, with variance ∇gᵀ Σ ∇g. g takes a NumPy array, in the order of `mean`.

    The covariances count, since errors on one scan correlate. This holds while g is nearly straight
    over the errors; `monte_carlo` does not need that.

    >>> round(delta_method(lambda u: u[0] * u[1], [2, 3], [[1, 0.5], [0.5, 1]]).se ** 2, 6)
    19.0
    """
    mean, covariance = _moments(mean, covariance)
    sd = np.sqrt(np.diag(covariance))
    gradient = numerical_gradient(g, mean, np.where(sd > 0, np.maximum(sd, 1e-3 * np.abs(mean)), 0))
    value = number("g(mean)", g(mean))
    refuse("the gradient of g", ~np.isfinite(gradient), "is not finite")
    return wald(value, np.sqrt(max(float(gradient @ covariance @ gradient), 0)), level)


def monte_carlo(
    g: Callable[[Floats], float],
    mean: ArrayLike,
    covariance: ArrayLike,
    *,
    draws: int = 20_000,
    level: float = 0.95,
    rng: Seed,
) -> Estimate:
    """g at the mean, with the spread and percentiles of g over normal errors."""
    mean, covariance = _moments(mean, covariance)
    inputs = np.random.default_rng(rng).multivariate_normal(
        mean, covariance, count("draws", draws, 100)
    )
    with np.errstate(all="ignore"):
        outputs = np.array([g(each) for each in inputs], dtype=float)
    refuse(
        "g",
        ~np.isfinite(outputs),
        "is not finite",
        "If inputs must be positive, perturb their logs.",
    )
    return percentile_interval(number("g(mean)", g(mean)), outputs, level)


def attenuation(true_sd: float, error_sd: float) -> float:
    """The factor σ²/(σ² + σₑ²) by which independent error in a predictor flattens its slope.

    >>> attenuation(2, 1)
    0.8
    """
    if not (number("true_sd", true_sd) > 0 and number("error_sd", error_sd) >= 0):
        raise InputError("`true_sd` must be positive, and `error_sd` 0 or more.")
    return true_sd**2 / (true_sd**2 + error_sd**2)


def numerical_gradient(
    g: Callable[[Floats], float], at: Floats, scale: Floats | None = None
) -> Floats:
    """Central differences, with steps in proportion to `scale`. A scale of 0 gives a slope of 0."""
    steps = _STEP * (np.maximum(np.abs(at), 1) if scale is None else scale)
    nudges = zip(np.diag(steps), steps, strict=True)
    return np.array([(g(at + h) - g(at - h)) / (2 * size) if size else 0.0 for h, size in nudges])


def _moments(mean: ArrayLike, covariance: ArrayLike) -> tuple[Floats, Floats]:
    paired(mean=mean, covariance=covariance)
    mean, covariance = vector("mean", mean), numbers("covariance", covariance)
    if covariance.shape != (len(mean),) * 2:
        raise InputError(
            f"`covariance` must have shape {(len(mean),) * 2}, not {covariance.shape}. "
            "For independent errors, pass np.diag(sd**2)."
        )
    sd = np.sqrt(np.abs(np.diag(covariance)))
    correlation = covariance / np.outer(*[np.where(sd > 0, sd, 1)] * 2)
    if not np.allclose(correlation, correlation.T) or np.linalg.eigvalsh(correlation)[0] < -1e-9:
        raise InputError("`covariance` must be symmetric and positive semi-definite.")
    return mean, covariance
