"""How long the straight runs of one grey level are (Galloway 1975; IBSI, section 3.7)."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.imaging.aggregation import Aggregation, aggregate
from radcheck.reference.imaging.discretisation import Levels
from radcheck.reference.imaging.intensity import entropy


def run_length_features(
    levels: ArrayLike, aggregation: Aggregation = "3d", *, slice_axis: int | None = None
) -> dict[str, float]:
    """Of the output of `grey_levels`. Lengths are in voxels, and entropy is in bits."""
    return aggregate(levels, aggregation, slice_axis, count_runs, describe_runs)


def count_runs(flat: Levels, step: int, highest: int) -> Integers:
    # Written in rows of `step`, each column is a chain of neighbours. A row of 0s ends them all.
    regions, voxels = flat.shape
    rows = np.zeros((regions, (voxels // step + 2) * step), flat.dtype)
    rows[:, :voxels] = flat
    chains = rows.reshape(regions, -1, step).swapaxes(1, 2).ravel()
    ends = np.flatnonzero(chains[:-1] != chains[1:])
    level = chains[ends]
    length = np.diff(ends, prepend=-1) * (level > 0)
    size, lengths = highest + 1, int(length.max(initial=0)) + 1
    if regions > 1:
        length += ends // rows.shape[1] * lengths
    counts = np.bincount(length * size + level, minlength=regions * lengths * size)
    return counts.reshape(regions, lengths, size).swapaxes(1, 2)[:, 1:, 1:]


def describe_runs(counts: Integers) -> dict[str, Floats]:
    """The features of each of a stack of matrices of level by length."""
    runs = counts.sum(axis=(1, 2))
    p = counts / runs[:, None, None]
    by_level, by_length = p.sum(axis=2), p.sum(axis=1)
    i, j = np.arange(1.0, p.shape[1] + 1), np.arange(1.0, p.shape[2] + 1)
    low, high, short, long = i**-2, i**2, j**-2, j**2
    same_level, same_length = (by_level**2).sum(axis=1), (by_length**2).sum(axis=1)
    return {
        "short_run_emphasis": by_length @ short,
        "long_run_emphasis": by_length @ long,
        "low_level_emphasis": by_level @ low,
        "high_level_emphasis": by_level @ high,
        "short_run_low_level_emphasis": low @ p @ short,
        "short_run_high_level_emphasis": high @ p @ short,
        "long_run_low_level_emphasis": low @ p @ long,
        "long_run_high_level_emphasis": high @ p @ long,
        "level_non_uniformity": runs * same_level,
        "level_non_uniformity_normalised": same_level,
        "length_non_uniformity": runs * same_length,
        "length_non_uniformity_normalised": same_length,
        "run_percentage": 1 / (by_length @ j),
        "level_variance": (by_level * (i - (by_level @ i)[:, None]) ** 2).sum(axis=1),
        "length_variance": (by_length * (j - (by_length @ j)[:, None]) ** 2).sum(axis=1),
        "run_entropy": entropy(p.reshape(len(p), -1)),
    }
