"""The size and shape of a region that is taken to be a union of voxels."""

import math
from dataclasses import dataclass, field

import numpy as np

from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.imaging.voxels import Box


def equivalent_diameter(volume: float) -> float:
    """Of the ball with this volume."""
    return math.cbrt(6 * volume / math.pi)


def sphericity(volume: float, area: float) -> float:
    """The area of the ball with this volume, over `area` (Wadell 1935). NaN for no region."""
    return math.cbrt(36 * math.pi * volume**2) / area if area else math.nan


def face_areas(spacing: Floats) -> Floats:
    """Of a voxel's face across each axis: the product of the other two spacings."""
    return np.roll(spacing, 1) * np.roll(spacing, 2)


@dataclass(frozen=True)
class Morphometry:
    """One label, with all its pieces pooled. Lengths are in the unit of the spacing."""

    spacing: tuple[float, ...]
    voxels: int
    faces: tuple[int, ...]
    """Between the region and anything else, across each axis."""
    lesions: int
    """Separate pieces. Voxels that share a corner are in one piece."""
    largest_lesion_voxels: int
    profiles: tuple[Integers, ...] = field(repr=False, compare=False)
    """For each axis, the voxels at each index along it."""

    @property
    def volume(self) -> float:
        return self.voxels * math.prod(self.spacing)

    @property
    def largest_lesion_volume(self) -> float:
        return self.largest_lesion_voxels * math.prod(self.spacing)

    @property
    def face_area(self) -> float:
        return float(face_areas(np.array(self.spacing)) @ self.faces)

    @property
    def equivalent_diameter(self) -> float:
        return equivalent_diameter(self.volume)

    @property
    def face_sphericity(self) -> float:
        """Tends to 2/3 for a ball, however fine the grid. `Mesh.sphericity` is the usual one."""
        return sphericity(self.volume, self.face_area)

    @property
    def surface_volume_index(self) -> float:
        """Face area over volume^(2/3), which has no unit."""
        return self.face_area / math.cbrt(self.volume**2) if self.voxels else math.nan

    @property
    def box(self) -> Box:
        used = (np.flatnonzero(profile).tolist() or [0] for profile in self.profiles)
        return tuple(slice(each[0], each[-1] + 1) for each in used)

    def slice_areas(self, axis: int) -> Floats:
        """Their sum, times the spacing along `axis`, is the volume."""
        return np.asarray(self.profiles[axis] * face_areas(np.array(self.spacing))[axis])

    def extent(self, axis: int) -> float:
        """From the first slice to the last, both included, and any gap between pieces."""
        span = self.box[axis]
        return float((span.stop - span.start) * self.spacing[axis]) if self.voxels else 0.0
