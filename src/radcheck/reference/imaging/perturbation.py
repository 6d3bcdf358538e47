"""How far a feature moves when its boundary does, by one voxel (BPAD, section 8.5.6)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import Flags, Floats, Frozen, Seed, count, data_frame
from radcheck.reference.imaging.voxels import bounding_box, region

if TYPE_CHECKING:
    import pandas as pd

_PATCH_VOXELS = 2.0
_UPPER_THIRD = 0.4307
"""Of a standard normal."""


def dilate(mask: ArrayLike) -> Flags:
    """Add each voxel that shares a face with the region. The array does not grow."""
    inside = region("mask", mask)
    grown = inside.copy(order="K")
    for axis in range(inside.ndim):
        source, target = np.moveaxis(inside, axis, 0), np.moveaxis(grown, axis, 0)
        target[1:] |= source[:-1]
        target[:-1] |= source[1:]
    return grown


def erode(mask: ArrayLike) -> Flags:
    """Remove each voxel that shares a face with the background, or with the array's edge."""
    outside = np.pad(~region("mask", mask), 1, constant_values=True)
    return ~dilate(outside)[(slice(1, -1),) * outside.ndim]


def perturb(mask: ArrayLike, rng: Seed) -> Flags:
    """The boundary moved out by a voxel, moved in or left, each in a third of its patches.

    Patches come from smoothed noise. Independent voxels would fray the surface and inflate its
    area, as no reader's outline does.
    """
    from scipy.ndimage import gaussian_filter

    moved = region("mask", mask).copy()
    inside = moved[bounding_box(moved, margin=1)]
    noise = np.random.default_rng(rng).standard_normal(inside.shape, dtype=np.float32)
    field = gaussian_filter(noise, _PATCH_VOXELS, mode="wrap")
    cut = _UPPER_THIRD * np.sqrt(np.mean(field**2))
    inside[...] = np.where(
        field > cut, dilate(inside), np.where(field < -cut, erode(inside), inside)
    )
    return moved


@dataclass(frozen=True, eq=False)
class Floor(Frozen):
    """One value a feature. NaN means that no region was left, and the band is then NaN too."""

    names: tuple[str, ...]
    value: Floats
    eroded: Floats
    dilated: Floats
    draws: Floats
    """A row for each random perturbation."""

    @property
    def low(self) -> Floats:
        return np.asarray(
            np.vstack([self.value, self.eroded, self.dilated, self.draws]).min(axis=0)
        )

    @property
    def high(self) -> Floats:
        return np.asarray(
            np.vstack([self.value, self.eroded, self.dilated, self.draws]).max(axis=0)
        )

    @property
    def columns(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("value", "eroded", "dilated", "low", "high")}

    def to_frame(self) -> pd.DataFrame:
        return data_frame(self.columns, self.names)


def segmentation_floor(
    feature: Callable[[Flags], float | Mapping[str, float]],
    mask: ArrayLike,
    *,
    draws: int = 20,
    rng: Seed = 0,
) -> Floor:
    """The range of `feature`, a function of a mask, over erosion, dilation and random draws.

    It is a floor under the disagreement between readers, not a confidence interval.
    """
    inside, generator = region("mask", mask), np.random.default_rng(rng)
    if not inside.any():
        raise InputError("`mask` is empty.")

    def named(variant: Flags) -> Mapping[str, float]:
        result = feature(variant) if variant.any() else {}
        return result if isinstance(result, Mapping) else {"feature": result}

    as_drawn = named(inside)
    results = [as_drawn, named(erode(inside)), named(dilate(inside))]
    results += [named(perturb(inside, generator)) for _ in range(count("draws", draws, least=0))]
    table = np.array([[each.get(name, math.nan) for name in as_drawn] for each in results], float)
    return Floor(tuple(as_drawn), table[0], table[1], table[2], table[3:])
