"""Do two measurements agree, and are two samples alike?"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Frozen, numbers, paired, vector

_Z = 1.96


@dataclass(frozen=True, repr=False, eq=False)
class BlandAltman(Frozen):
    """`lower` and `upper` are one pair for all sizes. If `spread_p` is small, use `limits_at`."""

    means: Floats
    differences: Floats
    bias: float
    sd: float
    lower: float
    upper: float
    trend: tuple[float, float]
    """Intercept and slope of the difference on the mean."""
    spread: tuple[float, float]
    """Intercept and slope of the absolute residual from that line."""
    spread_p: float
    """For a spread that does not change with size."""

    def limits_at(self, sizes: ArrayLike) -> tuple[Floats, Floats]:
        """Limits that follow the size. A normal's mean absolute value is √(2/π) of its sd."""
        sizes = numbers("sizes", sizes)
        centre = self.trend[0] + self.trend[1] * sizes
        # A straight line can reach 0 at small sizes, which would read as perfect agreement.
        spread = np.maximum(self.spread[0] + self.spread[1] * sizes, self._least_spread())
        margin = _Z * np.sqrt(np.pi / 2) * spread
        return centre - margin, centre + margin

    def _least_spread(self) -> float:
        """Half the mean absolute residual in the quietest fifth of the sizes."""
        residuals = np.abs(self.differences - self.trend[0] - self.trend[1] * self.means)
        fifths = np.array_split(
            residuals[np.lexsort((residuals, self.means))], min(5, len(residuals))
        )
        return float(min(each.mean() for each in fifths)) / 2

    def __repr__(self) -> str:
        return (
            f"BlandAltman(bias {self.bias:.3g}, limits {self.lower:.3g} to {self.upper:.3g}; "
            f"p = {self.spread_p:.2g} that the spread is constant)"
        )


def bland_altman(a: ArrayLike, b: ArrayLike) -> BlandAltman:
    """Limits of agreement for a - b: its mean ± 1.96 sd, with divisor n - 1, for independent pairs.

    The test of spread regresses the absolute residuals on the mean of each pair (Glejser's test).
    """
    from scipy.special import stdtr

    paired(a=a, b=b)
    a, b = vector("a", a), vector("b", b)
    means, differences, n = (a + b) / 2, a - b, len(a)
    if n < 4 or np.ptp(means) == 0:
        raise InputError("`a` and `b` need four pairs or more, of more than one size.")
    centred = means - means.mean()

    def line(values: Floats) -> tuple[tuple[float, float], Floats]:
        slope = float(centred @ values / (centred @ centred))
        residuals = values - values.mean() - slope * centred
        return (float(values.mean() - slope * means.mean()), slope), residuals

    trend, residuals = line(differences)
    spread, scatter = line(np.abs(residuals))
    se = np.sqrt(scatter @ scatter / (n - 2) / (centred @ centred))
    only_rounding = np.abs(residuals).max() <= 1e-12 * np.abs(means).max()
    p = (
        1.0
        if only_rounding or not spread[1]
        else 2 * stdtr(n - 2, -abs(spread[1]) / max(se, 1e-300))
    )
    bias, sd = float(differences.mean()), float(differences.std(ddof=1))
    return BlandAltman(
        means, differences, bias, sd, bias - _Z * sd, bias + _Z * sd, trend, spread, float(p)
    )


def smd(a: ArrayLike, b: ArrayLike) -> float:
    """The standardised mean difference, (mean a - mean b)/√((var a + var b)/2), divisor n - 1.

    The variances are not weighted by size, so unlike a p-value it does not grow with the samples.

    >>> smd([2, 4, 6], [0, 2, 4])
    1.0
    """
    a, b = vector("a", a), vector("b", b)
    if min(len(a), len(b)) < 2 or not (np.ptp(a) or np.ptp(b)):
        raise InputError("`a` and `b` need two values each, and must not both be constant.")
    return float((a.mean() - b.mean()) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2))
