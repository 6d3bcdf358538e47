"""Imaging noise: each model draws a noisy image, and gives the log-likelihood of one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Seed, number, numbers, refuse


def _require_sigma(sigma: float) -> None:
    if not number("sigma", sigma) > 0:
        raise InputError(f"`sigma` must be positive, not {sigma}.")


def _not_negative(name: str, values: ArrayLike) -> Floats:
    array = numbers(name, values)
    refuse(name, array < 0, "is negative")
    return array


def _of_one_shape(observed: Floats, signal: Floats) -> tuple[Floats, Floats]:
    if signal.ndim and signal.shape != observed.shape:
        raise InputError(f"`observed` has shape {observed.shape}, but `signal` {signal.shape}.")
    return observed, signal


@dataclass(frozen=True)
class Gaussian:
    """Additive noise. With `correlation`, voxels d steps apart along an axis correlate by its dth
    power, as reconstruction makes them; white noise is then no test of robustness."""

    sigma: float
    correlation: float = 0.0

    def __post_init__(self) -> None:
        _require_sigma(self.sigma)
        if not -1 < number("correlation", self.correlation) < 1:
            raise InputError(f"`correlation` must lie between -1 and 1, not {self.correlation}.")

    def sample(self, signal: ArrayLike, *, rng: Seed) -> Floats:
        signal, rho = numbers("signal", signal), self.correlation
        noise = np.random.default_rng(rng).standard_normal(signal.shape)
        for axis in range(noise.ndim if rho else 0):
            planes = np.moveaxis(noise, axis, 0)
            for at in range(1, len(planes)):
                planes[at] = rho * planes[at - 1] + np.sqrt(1 - rho**2) * planes[at]
        return signal + self.sigma * noise

    def log_likelihood(self, observed: ArrayLike, signal: ArrayLike) -> Floats:
        """A term a voxel, each given the voxels before it. Their sum is the image's."""
        observed, signal = _of_one_shape(numbers("observed", observed), numbers("signal", signal))
        z, rho = np.array((observed - signal) / self.sigma), self.correlation
        log_scale = np.full(z.shape, np.log(self.sigma * np.sqrt(2 * np.pi)))
        for axis in range(z.ndim):
            planes = np.moveaxis(z, axis, 0)
            planes[1:] = (planes[1:] - rho * planes[:-1]) / np.sqrt(1 - rho**2)
            np.moveaxis(log_scale, axis, 0)[1:] += np.log(1 - rho**2) / 2
        return np.asarray(-(z**2) / 2 - log_scale)


@dataclass(frozen=True)
class Poisson:
    """Counted photons. The variance equals the mean, so the SNR is the root of the count."""

    def sample(self, signal: ArrayLike, *, rng: Seed) -> Floats:
        return np.asarray(
            np.random.default_rng(rng).poisson(_not_negative("signal", signal)), float
        )

    def log_likelihood(self, observed: ArrayLike, signal: ArrayLike) -> Floats:
        from scipy.special import gammaln, xlogy

        k, mean = _of_one_shape(
            _not_negative("observed", observed), _not_negative("signal", signal)
        )
        refuse("observed", k % 1 > 0, "is not a count")
        return np.asarray(xlogy(k, mean) - mean - gammaln(k + 1))


@dataclass(frozen=True)
class Rician:
    """Magnitude MRI: the modulus of a signal with noise `sigma` in each of two channels.

    It is biased upward. With no signal at all, its mean is sigma·√(π/2).
    """

    sigma: float

    def __post_init__(self) -> None:
        _require_sigma(self.sigma)

    def sample(self, signal: ArrayLike, *, rng: Seed) -> Floats:
        signal = _not_negative("signal", signal)
        real, imaginary = np.random.default_rng(rng).normal(0, self.sigma, (2, *signal.shape))
        return np.asarray(np.hypot(signal + real, imaginary))

    def log_likelihood(self, observed: ArrayLike, signal: ArrayLike) -> Floats:
        """ln of (m/σ²)·exp(-(m² + A²)/2σ²)·I₀(mA/σ²), through e⁻ˣI₀(x), which cannot overflow."""
        from scipy.special import i0e

        m, A = _of_one_shape(_not_negative("observed", observed), _not_negative("signal", signal))
        variance = self.sigma**2
        with np.errstate(divide="ignore"):
            return np.asarray(
                np.log(m / variance * i0e(m * A / variance)) - (m - A) ** 2 / (2 * variance)
            )


def snr(region: ArrayLike, sigma: float) -> float:
    """The region's mean over the noise's standard deviation.

    Air in a magnitude image understates sigma: its spread is only 0.655·sigma.
    """
    _require_sigma(sigma)
    return _mean("region", region) / sigma


def cnr(region: ArrayLike, other: ArrayLike, sigma: float) -> float:
    """The distance between two regions' means over the noise's standard deviation."""
    _require_sigma(sigma)
    return abs(_mean("region", region) - _mean("other", other)) / sigma


def _mean(name: str, values: ArrayLike) -> float:
    array = numbers(name, values)
    if not array.size:
        raise InputError(f"`{name}` is empty.")
    return float(array.mean())
