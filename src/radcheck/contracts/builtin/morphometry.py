"""A count of voxels becomes a volume, and a count of faces an area, only through the spacing."""

import math
from collections.abc import Sequence

import numpy as np

from radcheck.contracts.cases.masks import FACES, inside_of, mask_of, moved, voxels
from radcheck.contracts.contract import Call, Case, Contract, Mismatch, Property, mistakes
from radcheck.contracts.drawing import merged, one_of, record
from radcheck.contracts.judging import agrees_with, differs, unchanged_by
from radcheck.reference.arrays import Flags, Floats
from radcheck.reference.imaging import morphometry
from radcheck.reference.imaging.shape import face_areas, sphericity

Answer = tuple[float, float, float]


def oracle(mask: Flags, spacing: Floats) -> Answer:
    inside, voxel_volume = inside_of(mask), math.prod(spacing)
    volume = area = 0.0
    for voxel in inside:
        volume += voxel_volume
        for step in FACES:
            if moved(voxel, step) not in inside:
                area += voxel_volume / abs(np.dot(step, spacing))
    return volume, area, math.pi ** (1 / 3) * (6 * volume) ** (2 / 3) / area


def reference(mask: Flags, spacing: Floats) -> Answer:
    shape = morphometry(mask, spacing)[1]
    return shape.volume, shape.face_area, shape.face_sphericity


def _from_faces(mask: Flags, spacing: Floats, faces: Sequence[int], areas: Floats) -> Answer:
    volume, area = mask.sum() * spacing.prod(), float(areas @ faces)
    return volume, area, sphericity(volume, area)


def spacing_ignored(mask: Flags, spacing: Floats) -> Answer:
    """Voxels and faces are counted, and never multiplied by their size."""
    return reference(mask, np.ones(3))


def spacing_in_reverse_order(mask: Flags, spacing: Floats) -> Answer:
    """The spacing is read as (x, y, z) for an array that is (z, y, x). The volume hides this,
    because a product does not depend on the order."""
    return reference(mask, spacing[::-1])


def every_face_is_a_pixel(mask: Flags, spacing: Floats) -> Answer:
    """All faces are given one area. A face across an axis has the area of the other two."""
    faces = morphometry(mask, spacing)[1].faces
    return _from_faces(mask, spacing, faces, np.full(3, spacing[0] * spacing[1]))


def edge_faces_missed(mask: Flags, spacing: Floats) -> Answer:
    """Neighbours are compared without padding, so faces on the array's edge are not counted."""
    faces = [int(np.diff(mask, axis=axis).sum()) for axis in range(3)]
    return _from_faces(mask, spacing, faces, face_areas(spacing))


def edges_wrap_around(mask: Flags, spacing: Floats) -> Answer:
    """np.roll makes the last slice a neighbour of the first."""
    faces = [int((mask != np.roll(mask, 1, axis)).sum()) for axis in range(3)]
    return _from_faces(mask, spacing, faces, face_areas(spacing))


def sphericity_inverted(mask: Flags, spacing: Floats) -> Answer:
    """This is the region's area over the ball's, which is 1 or more."""
    volume, area, ratio = reference(mask, spacing)
    return volume, area, 1 / ratio


def _arguments(case: Case) -> Call:
    return mask_of(case), np.array([case["x"], case["y"], case["z"]], float)


def _in_two_units(case: Case) -> list[Call]:
    mask, spacing = _arguments(case)
    return [(mask, spacing), (mask, 10 * spacing)]


def _scales_with_the_unit(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
    what = "Ten times the spacing must give 1000 times the volume and 100 times the area."
    return differs(what, outputs[0] * [1000, 100, 1], outputs[1])


def contract() -> Contract:
    spacing = record(x=one_of(1, 0.5, 5), y=one_of(1, 0.75, 2), z=one_of(1, 3, 0.25))
    cases = merged(voxels(), spacing)
    corner = {"i": [0, 1, 1, 1], "j": [0, 0, 1, 2], "k": [0, 0, 0, 3], "x": 5, "y": 0.75, "z": 3}
    shell = [voxel for voxel in np.ndindex(3, 3, 3) if voxel != (1, 1, 1)]
    hollow = dict(zip("ijk", np.transpose(shell).tolist(), strict=True)) | {
        "x": 0.9765625,
        "y": 0.703125,
        "z": 2.5,
    }
    return Contract(
        name="morphometry",
        parameters=("mask", "spacing"),
        returns="(volume, area, sphericity)",
        conventions=(
            "`mask` is boolean or uint8, 3D and not empty, and `spacing` is in the order of its "
            "axes. The area is that of the voxel faces between the region and anything else, the "
            "array's edge included. The sphericity is (36πV²)^(1/3)/area."
        ),
        shape=lambda mask, spacing: (3,),
        required=1,
        reference=reference,
        oracle=oracle,
        properties=[
            agrees_with(oracle, _arguments)(
                "definition",
                "Voxels and faces are weighted by size.",
                cases,
                examples=[corner, hollow],
            ),
            unchanged_by(
                "axis-order",
                "The order of the axes does not matter, if the spacing follows it.",
                cases,
                _arguments,
                lambda mask, spacing: (mask.transpose(1, 2, 0), spacing[[1, 2, 0]]),
            ),
            Property(
                "units",
                "Volume and area scale with the unit, and sphericity does not.",
                cases,
                _in_two_units,
                _scales_with_the_unit,
                draws=10,
                invariance=True,
            ),
            unchanged_by(
                "padding",
                "Background around the region does not matter.",
                cases,
                _arguments,
                lambda mask, spacing: (np.pad(mask, [(1, 1), (2, 0), (0, 1)]), spacing),
            ),
        ],
        mistakes=mistakes(
            spacing_ignored,
            spacing_in_reverse_order,
            every_face_is_a_pixel,
            edge_faces_missed,
            edges_wrap_around,
            sphericity_inverted,
        ),
        shrink_budget=100,
    )
