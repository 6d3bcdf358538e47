"""From intensities to grey levels 1, 2, ... (IBSI, section 2.7). There is no default."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radcheck.errors import InputError
from radcheck.reference.arrays import Floats, count, number, vector
from radcheck.reference.imaging.voxels import region

MOST_LEVELS = 4096
Levels: TypeAlias = NDArray[np.uint16]


@dataclass(frozen=True)
class FixedCount:
    """Equal bins from the region's lowest value to its highest, which is in the last bin."""

    bins: int

    def __post_init__(self) -> None:
        check_levels(count("bins", self.bins))

    def levels(self, values: Floats) -> Floats:
        """Of one region, or of one in each row."""
        shifted = values - values.min(axis=-1, keepdims=True)
        span = shifted.max(axis=-1, keepdims=True)
        levels: Floats = np.floor(self.bins * shifted / np.where(span, span, 1)) + 1
        return np.minimum(levels, self.bins)


@dataclass(frozen=True)
class FixedWidth:
    """Bins of one width. Level 1 begins at `start`.

    With a number, a level means the same intensity in every patient. "minimum" is the region's
    lowest value, and "multiple" is the multiple of `width` at or below it, as in PyRadiomics.
    """

    width: float
    start: float | Literal["minimum", "multiple"] = "minimum"

    def __post_init__(self) -> None:
        if not (isinstance(self.width, Real) and 0 < self.width < math.inf):
            raise InputError(f"The bin width must be positive, not {self.width}.")
        if self.start not in ("minimum", "multiple"):
            number("start", self.start)

    def levels(self, values: Floats) -> Floats:
        start = lowest = values.min()
        if self.start == "multiple":
            return np.asarray(np.floor(values / self.width) - math.floor(lowest / self.width) + 1)
        if self.start != "minimum" and lowest < (start := self.start):
            raise InputError(
                f"The region goes down to {lowest:g}, below the first bin's start of {start:g}."
            )
        return np.asarray(np.floor((values - start) / self.width) + 1)


Discretisation: TypeAlias = FixedCount | FixedWidth


def grey_levels(image: ArrayLike, mask: ArrayLike, discretisation: Discretisation) -> Levels:
    """The image with its level inside the mask, and 0 outside. Only the region sets the bins."""
    image, inside = np.asarray(image), region("mask", mask)
    if not isinstance(discretisation, Discretisation):
        raise InputError("`discretisation` must be FixedCount(bins) or FixedWidth(width).")
    if image.shape != inside.shape:
        raise InputError(f"`image` has shape {image.shape}, and `mask` has {inside.shape}.")
    found = discretisation.levels(vector("image[mask]", image[inside]))
    check_levels(found.max())
    levels = np.zeros(inside.shape, np.uint16)
    levels[inside] = found
    return levels


def check_levels(highest: float) -> None:
    if not highest <= MOST_LEVELS:
        raise InputError(
            f"That makes {highest:.6g} grey levels, and the limit is {MOST_LEVELS:,}. "
            "Use fewer or wider bins."
        )
