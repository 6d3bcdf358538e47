"""How long the straight runs of one grey level are (Galloway 1975; IBSI, section 3.7)."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.reference.arrays import Integers
from radcheck.reference.imaging.aggregation import Aggregation, aggregate
from radcheck.reference.imaging.discretisation import Levels
from radcheck.reference.imaging.intensity import entropy


def run_length_features(
    levels: ArrayLike, aggregation: Aggregation = "3d", *, slice_axis: int | None = None
) -> dict[str, float]:
    """Of the output of `grey_levels`. Lengths are in voxels, and entropy is in bits."""
    return aggregate(levels, aggregation, slice_axis, _count_runs, _describe_runs)


def _count_runs(flat: Levels, step: int, highest: int) -> Integers:
    # Written in rows of `step`, each column is a chain of neighbours. A row of 0s ends them all.
    rows = np.zeros((len(flat) // step + 2, step), flat.dtype)
    rows.ravel()[: len(flat)] = flat
    chains = rows.ravel(order="F")
    ends = np.flatnonzero(chains[:-1] != chains[1:])
    level = chains[ends]
    length = np.diff(ends, prepend=-1) * (level > 0)
    size, longest = highest + 1, int(length.max(initial=0))
    counts = np.bincount(length * size + level, minlength=(longest + 1) * size)
    return counts.reshape(-1, size).T[1:, 1:]


def _describe_runs(counts: Integers) -> dict[str, float]:
    runs = counts.sum()
    p = counts / runs
    by_level, by_length = p.sum(axis=1), p.sum(axis=0)
    i, j = np.arange(1.0, len(by_level) + 1), np.arange(1.0, len(by_length) + 1)
    low, high, short, long = i**-2, i**2, j**-2, j**2
    return {
        "short_run_emphasis": short @ by_length,
        "long_run_emphasis": long @ by_length,
        "low_level_emphasis": low @ by_level,
        "high_level_emphasis": high @ by_level,
        "short_run_low_level_emphasis": low @ p @ short,
        "short_run_high_level_emphasis": high @ p @ short,
        "long_run_low_level_emphasis": low @ p @ long,
        "long_run_high_level_emphasis": high @ p @ long,
        "level_non_uniformity": runs * by_level @ by_level,
        "level_non_uniformity_normalised": by_level @ by_level,
        "length_non_uniformity": runs * by_length @ by_length,
        "length_non_uniformity_normalised": by_length @ by_length,
        "run_percentage": 1 / (j @ by_length),
        "level_variance": (i - i @ by_level) ** 2 @ by_level,
        "length_variance": (j - j @ by_length) ** 2 @ by_length,
        "run_entropy": entropy(p),
    }
