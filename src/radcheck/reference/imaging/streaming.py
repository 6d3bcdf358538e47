"""Measure every label of a mask in one pass, a few planes at a time.

A line of voxels along the first axis is reduced to its runs of one label. A run has two faces
across that axis. Across the others, each voxel has two, less two for each neighbour of its own
label. Runs that touch are in one lesion. Only the last plane's runs are kept between batches.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from radcheck.errors import InputError
from radcheck.reference.arrays import Integers
from radcheck.reference.imaging.shape import Morphometry
from radcheck.reference.imaging.voxels import spacings, whole_numbers

MOST_LABELS = 2000
_RUNS_IN_A_BATCH, _VOXELS_IN_A_SLAB = 1 << 15, 1 << 18


def morphometry(mask: ArrayLike, spacing: ArrayLike) -> dict[int, Morphometry]:
    """Each label of a 3D array, in order. 0 is the background, as is all beyond the edges."""
    array, spacing = np.asarray(mask), spacings("spacing", spacing)
    if array.ndim != 3 or not array.size:
        raise InputError(f"`mask` must have 3 axes, not shape {array.shape}.")
    if array.strides[0] > array.strides[2]:
        # Runs are found fastest along the axis that is contiguous in memory.
        return {
            label: replace(
                m, spacing=m.spacing[::-1], faces=m.faces[::-1], profiles=m.profiles[::-1]
            )
            for label, m in morphometry(array.T, spacing[::-1]).items()
        }
    step = max(_VOXELS_IN_A_SLAB // array[..., 0].size, 1)
    slabs = (array[..., at : at + step] for at in range(0, array.shape[2], step))
    return stream_morphometry(slabs, array.shape, spacing)


def stream_morphometry(
    slabs: Iterable[ArrayLike], shape: tuple[int, ...], spacing: ArrayLike
) -> dict[int, Morphometry]:
    """The same, from consecutive pieces `mask[:, :, a:b]` of a mask of this shape."""
    lengths = tuple(spacings("spacing", spacing).tolist())
    census = _Census(shape)
    for runs, planes in _batches(slabs, shape):
        census.add(runs, last_plane=planes - 1 if planes < shape[2] else -1)
    return {label: each.measured(lengths) for label, each in sorted(census.labels.items())}


def _batches(slabs: Iterable[ArrayLike], shape: tuple[int, ...]) -> Iterator[tuple[Integers, int]]:
    """Runs as rows of label, start and length, with how many planes have been read."""
    none = np.empty((3, 0), np.intp)
    waiting, count, planes = [none], 0, 0
    for piece in slabs:
        slab = whole_numbers("mask", piece)
        if slab.ndim != 3 or slab.shape[:2] != tuple(shape[:2]):
            raise InputError(f"A slab of shape {slab.shape} is no part of a mask of shape {shape}.")
        flat = slab.ravel(order="F")
        if flat.view(np.uint8).max(initial=0):
            waiting.append(_runs(flat, shape[0], offset=planes * shape[0] * shape[1]))
            count += waiting[-1].shape[1]
        planes += slab.shape[2]
        if count > _RUNS_IN_A_BATCH and planes < shape[2]:
            yield np.hstack(waiting), planes
            waiting, count = [none], 0
    if planes != shape[2]:
        raise InputError(f"The slabs hold {planes} planes, and the mask has {shape[2]}.")
    yield np.hstack(waiting), planes


def _runs(flat: NDArray[Any], line: int, offset: int) -> Integers:
    is_edge = np.ones(len(flat) + 1, bool)
    np.not_equal(flat[1:], flat[:-1], out=is_edge[1:-1])
    is_edge[:-1:line] |= flat[::line] != 0
    edges = np.flatnonzero(is_edge)
    labelled = np.flatnonzero(flat[edges[:-1]])
    starts = edges[labelled]
    return np.array([flat[starts].astype(np.intp), starts + offset, edges[labelled + 1] - starts])


@dataclass
class _Tally:
    profiles: list[Integers]
    faces: Integers
    lesions: int = 0
    largest: int = 0

    def measured(self, spacing: tuple[float, ...]) -> Morphometry:
        for profile in self.profiles:
            profile.flags.writeable = False
        voxels, faces = int(self.profiles[0].sum()), tuple(self.faces.tolist())
        return Morphometry(spacing, voxels, faces, self.lesions, self.largest, tuple(self.profiles))


class _Census:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self.labels: dict[int, _Tally] = {}
        # The last plane's runs, the first of them in each one's lesion, and the lesions' voxels.
        self._open = np.empty((5, 0), np.intp)

    def add(self, runs: Integers, last_plane: int) -> None:
        old, (nx, ny, _) = self._open.shape[1], self.shape
        label, start, length = both = np.hstack([self._open[:3], runs])
        labels, code = np.unique(label, return_inverse=True)
        line, i = np.divmod(start, nx)
        k, j = np.divmod(line, ny)
        # A spare voxel, line and plane keep apart what is not adjacent, and so the labels too.
        place = ((code * (self.shape[2] + 1) + k) * (ny + 1) + j) * (nx + 1) + i
        order = np.argsort(place, kind="stable")
        faces = np.array([np.full(len(label), 2), 2 * length, 2 * length])
        links = [np.array([np.arange(old), self._open[3]])]
        for axis, lines in ((1, 1), (None, ny), (2, ny + 1), (None, ny + 2)):
            pairs, shared = _touching(place[order], length[order], lines * (nx + 1))
            links.append(order[pairs])
            if axis:
                np.subtract.at(faces[axis], links[-1][1], 2 * shared)

        lesion = _components(len(label), np.hstack(links))
        size = _totals(lesion, np.r_[self._open[4], length[old:]], len(label))
        is_open = k == last_plane
        roots, first, which = np.unique(lesion[is_open], return_index=True, return_inverse=True)
        carried = np.zeros(len(which), np.intp)
        carried[first], size[roots] = size[roots], 0
        self._open = np.vstack([both[:, is_open], first[which], carried])

        bounds = np.searchsorted(code[order], np.arange(len(labels) + 1))
        for value, low, high in zip(labels.tolist(), bounds, bounds[1:], strict=False):
            tally, own = self._tally(value), order[low:high]
            tally.lesions += int(np.count_nonzero(size[own]))
            tally.largest = max(tally.largest, int(size[own].max()))
            own = own[own >= old]
            tally.faces += faces[:, own].sum(axis=1)
            begin, end = (
                np.bincount(at, minlength=nx + 1) for at in (i[own], i[own] + length[own])
            )
            tally.profiles[0] += np.cumsum(begin - end)[:-1]
            for axis, index in ((1, j), (2, k)):
                tally.profiles[axis] += _totals(index[own], length[own], self.shape[axis])

    def _tally(self, label: int) -> _Tally:
        if label not in self.labels:
            if len(self.labels) == MOST_LABELS:
                raise InputError(
                    f"There are more than the limit of {MOST_LABELS:,} labels. Is it an image?"
                )
            profiles = [np.zeros(size, np.intp) for size in self.shape]
            self.labels[label] = _Tally(profiles, np.zeros(3, np.intp))
        return self.labels[label]


def _totals(index: Integers, counts: Integers, size: int) -> Integers:
    return np.bincount(index, counts, size).astype(np.intp)


def _touching(start: Integers, length: Integers, shift: int) -> tuple[Integers, Integers]:
    """Pairs of sorted runs that meet once the first is moved by `shift`, and their overlap."""
    end = start + length
    low = np.searchsorted(end, start + shift)
    many = np.searchsorted(start, end + shift, side="right") - low
    a = np.repeat(np.arange(len(start)), many)
    b = np.arange(len(a)) + np.repeat(low - np.cumsum(many) + many, many)
    shared = np.minimum(end[a] + shift, end[b]) - np.maximum(start[a] + shift, start[b])
    return np.array([a, b]), shared


def _components(nodes: int, links: Integers) -> Integers:
    """Each node's lowest relative. Importing SciPy's routine takes longer than a whole mask."""
    root, (a, b) = np.arange(nodes), links
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while ((above := root[root]) != root).any():
            root = above
        a, b = root[a], root[b]
        apart = a != b
        a, b = a[apart], b[apart]
    return root
