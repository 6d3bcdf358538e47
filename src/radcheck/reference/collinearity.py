"""Features that repeat one another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Frozen, data_frame, matrix, standardised, term_names
from radcheck.reference.copula import average_ranks

if TYPE_CHECKING:
    import pandas as pd

_NOTHING_LEFT = 1e-10


def vif(X: ArrayLike) -> Floats:
    """1/(1 - R²) of each column on the others and an intercept. Do not add the intercept to X.

    These are the diagonal of the inverse correlation matrix, so one factorisation gives them all.

    >>> vif([[0, 0], [1, 1], [2, 1], [3, 2]]).round(6)
    array([10., 10.])
    """
    raw = matrix("X", X)
    inverse = np.linalg.inv(require_independent(raw, term_names(X, raw.shape[1])))
    return np.asarray((inverse**2).sum(axis=1))


def require_independent(X: Floats, terms: Sequence[str]) -> Floats:
    """The triangular R with RᵀR the correlation matrix, or an error naming a redundant column."""
    for at in np.flatnonzero(np.ptp(X, axis=0) == 0).tolist():
        raise InputError(f"Column {terms[at]!r} of `X` is constant. Drop it.")
    if len(X) <= X.shape[1]:
        raise InputError(
            f"`X` is rank deficient: {X.shape[1]} columns need more than {len(X)} rows."
        )
    centred = X - X.mean(axis=0)
    R = np.asarray(np.linalg.qr(centred / np.linalg.norm(centred, axis=0), mode="r"))
    for at in np.flatnonzero(np.abs(np.diag(R)) < _NOTHING_LEFT).tolist():
        mix = np.linalg.solve(R[:at, :at], R[:at, at])
        others = ", ".join(
            repr(terms[other]) for other in np.flatnonzero(np.abs(mix) > 1e-6).tolist()[:8]
        )
        raise InputError(f"`X` is rank deficient: column {terms[at]!r} is collinear with {others}.")
    return R


@dataclass(frozen=True, repr=False, eq=False)
class PrincipalComponents(Frozen):
    terms: tuple[str, ...]
    variances: Floats
    """Largest first, with divisor n - 1."""
    loadings: Floats
    """A unit row for each component, signed so that its largest entry is positive."""
    scores: Floats

    @property
    def shares(self) -> Floats:
        return np.asarray(self.variances / self.variances.sum())

    def components_for(self, share: float) -> int:
        """How many components it takes to hold this share of the variance."""
        return min(
            int(np.searchsorted(np.cumsum(self.shares), share - 1e-12)) + 1, len(self.shares)
        )

    def to_frame(self) -> pd.DataFrame:
        columns = {f"PC{at}": row for at, row in enumerate(self.loadings, start=1)}
        return data_frame(columns, list(self.terms))

    def __repr__(self) -> str:
        return f"PrincipalComponents(shares {', '.join(f'{s:.1%}' for s in self.shares[:6])})"


def pca(X: ArrayLike, *, standardise: bool = True) -> PrincipalComponents:
    """The SVD of the centred data, X = UΣVᵀ: loadings are Vᵀ, scores UΣ, variances Σ²/(n - 1).

    Without `standardise`, the column with the largest units leads. This describes one table; to
    reduce features inside cross-validation, put scikit-learn's `PCA` in the pipeline.
    """
    data = standardised("X", X) if standardise else matrix("X", X)
    if not np.ptp(data, axis=0).any():
        raise InputError("Every column of `X` is constant.")
    U, spectrum, Vt = np.linalg.svd(data - data.mean(axis=0), full_matrices=False)
    signs = np.sign(Vt[np.arange(len(Vt)), np.abs(Vt).argmax(axis=1)])
    variances = spectrum**2 / (len(data) - 1)
    terms = term_names(X, data.shape[1])
    return PrincipalComponents(terms, variances, Vt * signs[:, None], U * spectrum * signs)


def correlated_groups(
    X: ArrayLike, threshold: float = 0.9, *, ranks: bool = True
) -> list[list[str]]:
    """Groups in which every two columns have |correlation| of at least `threshold`, largest first.

    Complete linkage keeps a chain of neighbours from joining unrelated features. Correlations are
    Spearman's unless `ranks` is off, so a diameter and its cube count as one.
    """
    from scipy.cluster.hierarchy import fcluster, linkage

    if not 0 < threshold <= 1:
        raise InputError(f"`threshold` must lie in (0, 1], not {threshold}.")
    data = standardised("X", X)
    terms = np.array(term_names(X, data.shape[1]))
    if len(terms) < 2:
        return []
    # In order of name, so that ties do not fall out by the order of the columns.
    data, terms = data[:, terms.argsort()], np.sort(terms)
    data = np.column_stack([average_ranks(column) for column in data.T]) if ranks else data
    distance = 1 - np.abs(np.asarray(np.corrcoef(data.T))[np.triu_indices(len(terms), 1)])
    group = fcluster(linkage(distance, "complete"), 1 - threshold + 1e-12, "distance")
    groups = (terms[group == each].tolist() for each in np.flatnonzero(np.bincount(group) > 1))
    return sorted(groups, key=lambda names: (-len(names), names))
