"""Least squares, and how much accuracy each way of solving it loses."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError, unknown
from radcheck.reference.arrays import Floats, matrix, paired, vector

EPSILON = float(np.finfo(np.float64).eps)


def singular_spectrum(X: ArrayLike) -> Floats:
    """X's singular values, largest first. Standardise first to judge collinearity and not units."""
    return np.asarray(np.linalg.svd(matrix("X", X), compute_uv=False))


def condition_number(X: ArrayLike) -> float:
    """κ(X): the largest singular value over the smallest. κ(XᵀX) = κ(X)²."""
    spectrum = singular_spectrum(X)
    return float(spectrum[0] / spectrum[-1]) if spectrum[-1] else np.inf


def truncated_least_squares(X: ArrayLike, y: ArrayLike, *, cutoff: float) -> tuple[Floats, int]:
    """The shortest β that fits along the singular values above `cutoff` times the largest.

    Returns β and how many were kept. This is a deliberate bias, so the cut-off has no default.
    """
    paired(X=X, y=y)
    if not 0 < cutoff < 1:
        raise InputError(f"`cutoff` must lie between 0 and 1, not {cutoff}.")
    U, spectrum, Vt = np.linalg.svd(matrix("X", X), full_matrices=False)
    kept = spectrum > cutoff * spectrum[0]
    return Vt[kept].T @ (U[:, kept].T @ vector("y", y) / spectrum[kept]), int(kept.sum())


def least_squares(
    X: ArrayLike, y: ArrayLike, *, method: Literal["qr", "svd", "normal"] = "qr"
) -> Floats:
    """The β that minimises ‖y - Xβ‖. No intercept is added, and X must have full column rank.

    When the residual is small, "qr" and "svd" have relative error near κ(X)·ε. "normal" solves
    XᵀXβ = Xᵀy, whose error is near κ(X)²·ε; it is here to be compared with.

    >>> least_squares([[1, 0], [1, 1], [1, 2]], [1, 2, 6]).round(12)
    array([0.5, 2.5])
    """
    paired(X=X, y=y)
    X, y = matrix("X", X), vector("y", y)
    if method not in ("qr", "svd", "normal"):
        raise unknown("method", method, ("qr", "svd", "normal"))
    p = X.shape[1]
    # Factoring [X y] gives R and Qᵀy at once, without forming Q.
    factor = np.asarray(np.linalg.qr(np.column_stack([X, y]), mode="r"))
    R, rotated_y = factor[:p, :p], factor[:p, p]
    require_full_rank(R, len(X))
    if method == "svd":
        U, spectrum, Vt = np.linalg.svd(R)
        return np.asarray(Vt.T @ (U.T @ rotated_y / spectrum))
    try:
        return np.asarray(
            np.linalg.solve(*((R, rotated_y) if method == "qr" else (X.T @ X, X.T @ y)))
        )
    except np.linalg.LinAlgError:
        raise InputError("XᵀX is singular in floating point, though `X` is not. Use QR.") from None


def require_full_rank(R: Floats, rows: int) -> None:
    # Columns of unit length, so that a choice of units is not mistaken for dependence.
    lengths = np.linalg.norm(R, axis=0)
    spectrum = np.linalg.svd(R / np.where(lengths > 0, lengths, 1), compute_uv=False)
    rank = int((spectrum > spectrum[0] * max(rows, R.shape[1]) * EPSILON).sum())
    if rank < R.shape[1]:
        raise InputError(
            f"`X` has {R.shape[1]} columns but rank {rank}, so β is not unique. "
            "Drop the columns that the others determine, or penalise the fit."
        )
