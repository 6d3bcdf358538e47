"""Principal components are the eigenvectors of the covariance matrix, each up to its sign."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from radcheck.contracts.cases import matrices
from radcheck.contracts.contract import Case, Contract, Mismatch, Property, configured, mistakes
from radcheck.contracts.judging import differs
from radcheck.reference.arrays import Floats
from radcheck.reference.collinearity import pca

Pair = tuple[Floats, Floats]

_TOLERANCE = 1e-6


def oracle(X: Floats, standardise: bool = False) -> Pair:
    centred = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if standardise else 1)
    variances, vectors = np.linalg.eigh(centred.T @ centred / (len(X) - 1))
    return variances[::-1], vectors.T[::-1]


def reference(X: Floats, standardise: bool = False) -> Pair:
    result = pca(X, standardise=standardise)
    return result.variances, result.loadings


def not_centred(X: Floats, standardise: bool) -> Pair:
    """The means are not removed, so the first component just points at them."""
    _, spectrum, Vt = np.linalg.svd(X / (X.std(axis=0, ddof=1) if standardise else 1))
    return spectrum**2 / (len(X) - 1), Vt


def other_scaling(X: Floats, standardise: bool) -> Pair:
    """The columns are standardised where they should only be centred, or the reverse. If that is
    intended, set the `standardise` option."""
    return reference(X, not standardise)


def singular_values_as_variances(X: Floats, standardise: bool) -> Pair:
    """These are singular values. A variance is the square of one, over n - 1."""
    variances, loadings = reference(X, standardise)
    return np.sqrt(variances * (len(X) - 1)), loadings


def divides_by_n(X: Floats, standardise: bool) -> Pair:
    """The variances have divisor n where n - 1 is asked for."""
    variances, loadings = reference(X, standardise)
    return variances * (len(X) - 1) / len(X), loadings


def scaled_with_divisor_n(X: Floats, standardise: bool) -> Pair:
    """The columns are scaled with divisor n, as by StandardScaler, but variances use n - 1."""
    variances, loadings = reference(X, True)
    return variances * len(X) / (len(X) - 1), loadings


def smallest_first(X: Floats, standardise: bool) -> Pair:
    """The components are in the rising order that eigh returns."""
    variances, loadings = reference(X, standardise)
    return variances[::-1], loadings[::-1]


def components_in_columns(X: Floats, standardise: bool) -> Pair:
    """The matrix is transposed. Each component is a row."""
    variances, loadings = reference(X, standardise)
    return variances, loadings.T


def _signs_aside(answer: Floats) -> Floats:
    p = math.isqrt(len(answer))  # There are p variances and p² loadings.
    rows = answer[p:].reshape(p, p)
    return np.append(answer[:p], rows * np.sign(rows @ np.sqrt(np.arange(2, p + 2)))[:, None])


def contract(standardise: Literal["no", "yes"] = "no") -> Contract:
    scaled = standardise == "yes"
    wrong = (
        not_centred,
        other_scaling,
        singular_values_as_variances,
        divides_by_n,
        scaled_with_divisor_n,
        smallest_first,
        components_in_columns,
    )

    def judge(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
        (X,) = matrices.correlated(case)
        actual = _signs_aside(outputs[0])

        def unlike(answer: Pair) -> Mismatch | None:
            what = "The variances, then the components by rows, differ by more than signs."
            return differs(what, _signs_aside(np.append(*answer)), actual, _TOLERANCE)

        if (mismatch := unlike(oracle(X, scaled))) is None:
            return None
        suspect = next((each for each in wrong if not unlike(each(X, scaled))), None)
        return Mismatch(mismatch.what, mismatch.expected, actual, suspect)

    return Contract(
        name="pca",
        parameters=("X",),
        returns="(variances, components)",
        conventions=(
            "The columns are centred and, with standardise=yes, scaled. All variances have divisor "
            "n - 1. Each component is a unit row of either sign, the largest variance first."
        ),
        shape=lambda X: [(X.shape[1],), (X.shape[1],) * 2],
        required=1,
        canonical=_signs_aside,
        reference=configured(reference, standardise=scaled),
        oracle=configured(oracle, standardise=scaled),
        properties=[
            Property(
                "eigenvectors",
                "The components and variances are those of the covariance matrix.",
                matrices.sizes(fewest_columns=3),
                lambda case: [matrices.correlated(case)],
                judge,
            )
        ],
        mistakes=mistakes(*wrong, standardise=scaled),
        shrink_budget=60,
    )
