"""Regressions that refuse what they cannot estimate: odds ratios, and censored outcomes."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError, NoFiniteEstimate, unknown
from radcheck.reference.arrays import (
    Flags,
    Floats,
    Frozen,
    binary,
    data_frame,
    matrix,
    numbers,
    paired,
    refuse,
    term_names,
    two_classes,
    vector,
)
from radcheck.reference.collinearity import require_independent
from radcheck.reference.intervals import ChiSquared, Estimate, wald

if TYPE_CHECKING:
    import pandas as pd

_LAST_STEP = 1e-4


@dataclass(frozen=True, repr=False, eq=False)
class Regression(Frozen):
    terms: tuple[str, ...]
    """ "intercept", then the columns of X."""
    coef: Floats
    covariance: Floats

    def estimate(self, term: str, level: float = 0.95) -> Estimate:
        if term not in self.terms:
            raise unknown("term", term, self.terms)
        at = self.terms.index(term)
        return wald(self.coef[at], np.sqrt(self.covariance[at, at]), level)

    def to_frame(self) -> pd.DataFrame:
        each, se = [self.estimate(term) for term in self.terms], np.sqrt(np.diag(self.covariance))
        limits = {"lower": [e.lower for e in each], "upper": [e.upper for e in each]}
        p = [ChiSquared(z**2, 1).p for z in self.coef / se]
        return data_frame({"coef": self.coef, "se": se, **limits, "p": p}, list(self.terms))

    def __repr__(self) -> str:
        return f"{type(self).__name__}\n{self.to_frame().to_string(float_format='{:.4g}'.format)}"


@dataclass(frozen=True, repr=False, eq=False)
class OddsRatios(Regression):
    def odds_ratio(self, term: str, level: float = 0.95) -> Estimate:
        log = self.estimate(term, level)
        with np.errstate(over="ignore"):
            return Estimate(*np.exp([log.value, log.lower, log.upper]).tolist())

    def to_frame(self) -> pd.DataFrame:
        """Without the intercept, and with the limits on the scale of the ratio."""
        frame = super().to_frame().iloc[1:]
        ratios = np.exp(frame[["coef", "lower", "upper"]].to_numpy()).T
        return frame.assign(odds_ratio=ratios[0], lower=ratios[1], upper=ratios[2])[
            ["coef", "se", "odds_ratio", "lower", "upper", "p"]
        ]


def odds_ratios(X: ArrayLike, y: ArrayLike) -> OddsRatios:
    """Unpenalised logistic regression through statsmodels, per unit of each column, Wald limits.

    A column that separates the classes raises, where statsmodels would return a huge number.
    """
    paired(X=X, y=y)
    design = matrix("X", X)
    terms = term_names(X, design.shape[1])
    return OddsRatios(("intercept", *terms), *fit_logit(design, two_classes("y", y), terms))


def fit_logit(
    X: Floats, y: Flags, terms: Sequence[str], offset: Floats | None = None
) -> tuple[Floats, Floats]:
    """Coefficients, the intercept first, and their covariance."""
    from statsmodels.genmod.families import Binomial
    from statsmodels.genmod.generalized_linear_model import GLM

    design, back = _standard_design(X, terms)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Separation is detected below, and raised by name.
        model = GLM(y.astype(float), design, Binomial(), offset=offset)
        beta = model.fit(tol=1e-10).params
        information, score = -model.hessian(beta), model.score(beta)
    return _at_the_maximum(beta, score, information, back, terms)


@dataclass(frozen=True, repr=False, eq=False)
class CensoredRegression(Regression):
    sigma: float
    censored: int


def censored_regression(
    X: ArrayLike,
    y: ArrayLike,
    *,
    at_least: ArrayLike | None = None,
    at_most: ArrayLike | None = None,
) -> CensoredRegression:
    """Normal linear regression in which flagged rows are known only to lie beyond their `y`.

    For `>=90`, give y = 90 and flag the row in `at_least`. It then adds P(Y ≥ 90) to the
    likelihood, where dropping it would select on the outcome and flatten every slope. This is the
    tobit model, or R's `survreg` with a Gaussian distribution.
    """
    from scipy.special import log_ndtr

    paired(X=X, y=y, at_least=at_least, at_most=at_most)
    raw, y = matrix("X", X), vector("y", y)
    above = np.zeros(len(y), bool) if at_least is None else binary("at_least", at_least)
    below = np.zeros(len(y), bool) if at_most is None else binary("at_most", at_most)
    refuse("at_most", above & below, "flags a row that `at_least` flags too")
    exact, terms = ~above & ~below, term_names(X, raw.shape[1])
    if len(np.unique(y[exact])) < 2 or exact.sum() <= len(terms) + 1:
        raise InputError("`y` needs more exact values than there are coefficients, and must vary.")
    design, back = _standard_design(raw, terms)

    # In θ = (β/σ, 1/σ) the log-likelihood is concave, and z = (xᵀβ - y)/σ is linear.
    rows = np.column_stack([design, (y.mean() - y) / y.std()]) * np.where(below, -1, 1)[:, None]
    theta = np.append(np.zeros(design.shape[1]), 1.0)
    for _ in range(60):
        z = rows @ theta
        mills = np.exp(-(z**2) / 2 - log_ndtr(z)) / np.sqrt(2 * np.pi)
        score = np.where(exact, -z, mills) @ rows
        information = rows.T * np.where(exact, 1, mills * (z + mills)) @ rows
        score[-1] += exact.sum() / theta[-1]
        information[-1, -1] += exact.sum() / theta[-1] ** 2
        step = np.linalg.lstsq(information, score, rcond=None)[0]
        if score @ step < 1e-16:
            break
        theta += step / max(1, -2 * step[-1] / theta[-1])
    _, covariance = _at_the_maximum(theta, score, information, np.eye(len(theta)), terms)

    sigma = y.std() / theta[-1]
    slopes = sigma * back @ np.column_stack([np.eye(len(back)), -theta[:-1] / theta[-1]])
    coef = sigma * back @ theta[:-1]
    coef[0] += y.mean()
    return CensoredRegression(
        ("intercept", *terms),
        coef,
        slopes @ covariance @ slopes.T,
        float(sigma),
        int((~exact).sum()),
    )


def back_transform(
    log_predictions: ArrayLike, residuals: ArrayLike, *, smear: bool = False
) -> Floats:
    """The mean of Y from a model of ln Y. A bare exp(prediction) is the median, which is lower.

    The factor is exp(σ²/2) for normal residuals or, with `smear`, the mean of exp(residual).

    >>> back_transform([0.0], [-1, 1]).round(4)
    array([1.6487])
    """
    residuals = vector("residuals", residuals)
    factor = np.exp(residuals).mean() if smear else np.exp(np.mean(residuals**2) / 2)
    return np.asarray(np.exp(numbers("log_predictions", log_predictions)) * factor)


def _standard_design(X: Floats, terms: Sequence[str]) -> tuple[Floats, Floats]:
    """An intercept and standardised columns, and the map from their coefficients back to X's."""
    back = np.eye(X.shape[1] + 1)
    if not X.shape[1]:
        return np.ones((len(X), 1)), back
    require_independent(X, terms)
    centre, spread = X.mean(axis=0), X.std(axis=0)
    back[0, 1:], back[1:, 1:] = -centre / spread, np.diag(1 / spread)
    return np.column_stack([np.ones(len(X)), (X - centre) / spread]), back


def _at_the_maximum(
    beta: Floats, score: Floats, information: Floats, back: Floats, terms: Sequence[str]
) -> tuple[Floats, Floats]:
    """At a true maximum, Newton's next step is nil and every direction is well determined."""
    values, vectors = np.linalg.eigh(information)
    if values[0] < 1e-7 or np.abs(np.linalg.solve(information, score)).max() > _LAST_STEP:
        loose = np.abs(beta if values[-1] < 1e-7 else vectors[:, 0])[1 : len(terms) + 1]
        names = ", ".join(
            repr(t) for t, size in zip(terms, loose, strict=True) if size > loose.max() / 5
        )
        raise NoFiniteEstimate(
            f"The coefficient of {names or 'the intercept'} runs to infinity: it separates the "
            "outcomes. Merge that level, drop the column, or use a penalised model."
        )
    return back @ beta, back @ np.linalg.inv(information) @ back.T
