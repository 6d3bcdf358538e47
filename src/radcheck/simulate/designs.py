"""Regression designs whose difficulty is known in advance."""

import numpy as np

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, Seed


def design_with_condition(n: int, p: int, kappa: float, rng: Seed) -> Floats:
    """An n × p matrix whose singular values fall evenly on a log scale from 1 to 1/`kappa`.

    The singular vectors are random, so rescaling the columns does not remove the difficulty.
    """
    if not (n >= p >= 1 and kappa >= 1) or (p == 1 and kappa != 1):
        raise InputError("A design needs n ≥ p, kappa ≥ 1, and two columns for any kappa above 1.")
    rng = np.random.default_rng(rng)
    U, V = (np.linalg.qr(rng.standard_normal((rows, p))).Q for rows in (n, p))
    return np.asarray(U * np.geomspace(1, 1 / kappa, p) @ V.T, dtype=np.float64)
