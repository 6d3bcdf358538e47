"""How well scores separate two classes."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import binary, labels, paired, vector
from radcheck.reference.copula import average_ranks


def auc(y: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a case outscores a control, a tie counting one half (Mann-Whitney).

    >>> auc([0, 0, 1, 1], [0.1, 0.4, 0.4, 0.8])
    0.875
    """
    paired(y=y, scores=scores)
    is_case = binary("y", y)
    cases, controls = int(is_case.sum()), int((~is_case).sum())
    if not cases or not controls:
        raise InputError("`y` has one class only, so there is no pair to compare.")
    rank_sum = float(average_ranks(vector("scores", scores))[is_case].sum())
    return (rank_sum - cases * (cases + 1) / 2) / (cases * controls)


def mean_fold_auc(y: ArrayLike, scores: ArrayLike, folds: ArrayLike) -> float:
    """The mean of each fold's own AUC.

    Pooling out-of-fold scores is biased downward when there is no signal: a fold rich in cases
    is scored by a model trained on fewer of them.
    """
    paired(y=y, scores=scores, folds=folds)
    y, scores = binary("y", y), vector("scores", scores)
    names, fold_of = labels("folds", folds)
    held_out = [fold_of == fold for fold in range(len(names))]
    for name, rows in zip(names, held_out, strict=True):
        if y[rows].all() or not y[rows].any():
            raise InputError(f"Fold {name} holds one class only. Stratify the folds.")
    return float(np.mean([auc(y[rows], scores[rows]) for rows in held_out]))
