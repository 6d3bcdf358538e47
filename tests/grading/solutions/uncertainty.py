import numpy as np
from scipy.special import i0e
from scipy.stats import linregress


def delta_method(mean: np.ndarray, covariance: np.ndarray, powers: np.ndarray) -> float:
    mean = np.asarray(mean, float)
    gradient = np.prod(mean**powers) * powers / mean
    return float(np.sqrt(max(gradient @ covariance @ gradient, 0)))


def rician(magnitude: np.ndarray, signal: float, sigma: float) -> np.ndarray:
    m, nu = magnitude / sigma, signal / sigma
    return np.log(m / sigma) - (m - nu) ** 2 / 2 + np.log(i0e(m * nu))


def bland_altman(a: np.ndarray, b: np.ndarray) -> tuple[float, float, float, float]:
    d, size = a - b, (a + b) / 2
    line = linregress(size, d)
    spread = linregress(size, abs(d - line.intercept - line.slope * size))
    bias, half = d.mean(), 1.96 * d.std(ddof=1)
    return bias, bias - half, bias + half, spread.slope
