"""How often two grey levels are neighbours (Haralick et al. 1973; IBSI, section 3.6)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Integers
from radcheck.reference.imaging.aggregation import Aggregation, aggregate
from radcheck.reference.imaging.discretisation import Levels
from radcheck.reference.imaging.intensity import entropy


def cooccurrence_features(
    levels: ArrayLike, aggregation: Aggregation = "3d", *, slice_axis: int | None = None
) -> dict[str, float]:
    """Of the output of `grey_levels`: symmetric matrices, one voxel apart, unweighted.

    Entropies are in bits. A matrix of one level has correlation 1 and information correlations 0,
    as in PyRadiomics. If no two voxels are neighbours, every feature is NaN.
    """
    found = aggregate(levels, aggregation, slice_axis, _count_pairs, _describe_pairs)
    return found or dict.fromkeys(_describe_pairs(np.ones((1, 1), np.intp)), math.nan)


def _count_pairs(flat: Levels, step: int, highest: int) -> Integers:
    size = highest + 1
    pairs = flat[:-step].astype(np.intp) * size + flat[step:]
    counts = np.bincount(pairs, minlength=size**2).reshape(size, size)[1:, 1:]
    return counts + counts.T


def _describe_pairs(counts: Integers) -> dict[str, Any]:
    """The features of one symmetric matrix, whose first row is level 1."""
    levels = len(counts)
    i, j = np.nonzero(counts)
    p = counts[i, j] / counts.sum()
    i, j = i + 1, j + 1
    margin, difference, total = (np.bincount(at, p).astype(float) for at in (i, abs(i - j), i + j))
    g, d, s = (np.arange(len(each), dtype=float) for each in (margin, difference, total))
    mean, mean_difference = g @ margin, d @ difference
    varies = i[0] != i[-1]
    variance = (g - mean) ** 2 @ margin
    spread = s - 2 * mean
    joint_entropy, margin_entropy = entropy(p), entropy(margin)
    information = max(2 * margin_entropy - joint_entropy, 0)
    return {
        "joint_maximum": p.max(),
        "joint_average": mean,
        "joint_variance": variance,
        "joint_entropy": joint_entropy,
        "difference_average": mean_difference,
        "difference_variance": (d - mean_difference) ** 2 @ difference,
        "difference_entropy": entropy(difference),
        "sum_average": 2 * mean,
        "sum_variance": spread**2 @ total,
        "sum_entropy": entropy(total),
        "angular_second_moment": p @ p,
        "contrast": d**2 @ difference,
        "dissimilarity": mean_difference,
        "inverse_difference": 1 / (1 + d) @ difference,
        "inverse_difference_normalised": 1 / (1 + d / levels) @ difference,
        "inverse_difference_moment": 1 / (1 + d**2) @ difference,
        "inverse_difference_moment_normalised": 1 / (1 + (d / levels) ** 2) @ difference,
        "inverse_variance": 1 / d[1:] ** 2 @ difference[1:],
        "correlation": ((i - mean) * (j - mean)) @ p / variance if varies else 1.0,
        "autocorrelation": (i * j) @ p,
        "cluster_tendency": spread**2 @ total,
        "cluster_shade": spread**3 @ total,
        "cluster_prominence": spread**4 @ total,
        "information_correlation_1": -information / margin_entropy if varies else 0.0,
        "information_correlation_2": math.sqrt(-math.expm1(-2 * information)),
    }
