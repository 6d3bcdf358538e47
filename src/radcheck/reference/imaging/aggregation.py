"""The six ways to get one feature from many directions and slices (IBSI, section 3.6)."""

from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import product
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError, unknown
from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.imaging.discretisation import Levels
from radcheck.reference.imaging.intensity import checked_levels
from radcheck.reference.imaging.voxels import bounding_box

Aggregation: TypeAlias = Literal["3d", "3d-merged", "2.5d", "2.5d-merged", "2d", "2d-merged"]
"""3d has 13 directions. 2.5d has the 4 within a slice, with one matrix for all slices; 2d has one
for each slice. Features are averaged over the matrices. -merged adds the directions first."""

Count: TypeAlias = Callable[[Levels, int, int], Integers]
"""A matrix for each row of flat levels, given the step between neighbours and the highest level."""

_CELLS_AT_ONCE = 1 << 20


def aggregate(
    levels: ArrayLike,
    aggregation: Aggregation,
    slice_axis: int | None,
    count: Count,
    describe: Callable[[Integers], dict[str, Floats]],
) -> dict[str, float]:
    """Empty matrices are left out. If all are empty, so is the result."""
    stacks = (
        each[each.any(axis=(1, 2))] for each in _matrices(levels, aggregation, slice_axis, count)
    )
    parts = [describe(stack) for stack in stacks if len(stack)]
    names = parts[0] if parts else ()
    return {name: float(np.concatenate([part[name] for part in parts]).mean()) for name in names}


def _matrices(
    levels: ArrayLike, aggregation: Aggregation, slice_axis: int | None, count: Count
) -> Iterator[Integers]:
    if aggregation not in get_args(Aggregation):
        raise unknown("aggregation", aggregation, get_args(Aggregation))
    space, _, is_merged = aggregation.partition("-")
    array = checked_levels(levels)
    if array.ndim == 2:
        # A plane has four directions. Nine more would each add a run of one for every pixel.
        array, slice_axis, space = array[None], 0, "2d"
    if array.ndim != 3:
        raise InputError(f"`levels` must have 2 or 3 axes, not shape {array.shape}.")
    if space != "3d":
        if slice_axis not in (0, 1, 2):
            raise InputError(f"{aggregation} works within slices, so give `slice_axis`: 0, 1 or 2.")
        array = np.moveaxis(array, slice_axis, 0)
    # After a 0 at the end of each line and plane, a direction is a constant step in memory.
    padded = np.pad(array[bounding_box(array > 0)], [(0, 1)] * 3)
    strides = (padded[0].size, padded.shape[2], 1)
    directions = [d for d in product((0, 1, -1), repeat=3) if d > (0, 0, 0)]
    steps = [int(np.dot(d, strides)) for d in directions if space == "3d" or d[0] == 0]
    highest = int(padded.max())
    regions = padded.reshape(len(padded) if space == "2d" else 1, -1)
    at_once = max(_CELLS_AT_ONCE // (highest * max(highest, *padded.shape)), 1)
    for at in range(0, len(regions), at_once):
        matrices = (count(regions[at : at + at_once], step, highest) for step in steps)
        yield from [merged(matrices)] if is_merged else matrices


def merged(matrices: Iterable[Integers]) -> Integers:
    """Their sum. Run-length matrices differ in width."""

    def added(a: Integers, b: Integers) -> Integers:
        wide, narrow = (a, b) if a.shape[2] >= b.shape[2] else (b, a)
        wide[..., : narrow.shape[2]] += narrow
        return wide

    return reduce(added, matrices)
