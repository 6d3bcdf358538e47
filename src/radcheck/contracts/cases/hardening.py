"""Turn a small, tidy call into one with the sizes, scales and types of real data.

Factors and grids are powers of two. They change no digit of a number, so values that were equal
stay equal, and no time comes within rounding of another.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from radcheck.contracts.cases.kinds import Kinds
from radcheck.contracts.contract import Call

Array = NDArray[Any]
_VOXELS = {2: 12_000, 3: 70_000}
_VOLUMES = ("mask", "region", "image")
_SMALL_UNITS = {
    "time": -13,
    "score": -40,
    "value": -30,
    "feature": -10,
    "amount": -12,
    "image": -30,
}
_LARGE_UNITS = {"time": 32, "score": 40, "value": 33, "feature": 10, "amount": 20, "image": 33}


@dataclass
class Draft:
    """A call that is being altered."""

    arguments: list[Array]
    declared: Kinds
    rng: Generator

    def __post_init__(self) -> None:
        parts = [each.partition("/") for each in self.declared.arguments.split()]
        self.kinds = [kind for kind, _, _ in parts[: len(self.arguments)]]
        self.tables = [table for _, _, table in parts[: len(self.arguments)]]

    def of(self, *kinds: str) -> Iterator[tuple[int, Array]]:
        """The arguments of these kinds. `entry` goes with `time`."""
        named = {*kinds, *["entry"] * ("time" in kinds)}
        return ((at, self.arguments[at]) for at, kind in enumerate(self.kinds) if kind in named)

    def pooled(self, *kinds: str) -> Array:
        values = np.concatenate([[], *(each.ravel() for _, each in self.of(*kinds))])
        return np.unique(values[np.isfinite(values)])

    def change(self, kind: str, how: Callable[[Array], Any]) -> None:
        for at, each in self.of(kind):
            self.arguments[at] = np.asarray(how(each))

    @property
    def call(self) -> Call:
        return tuple(self.arguments)


def heavy_ties(draft: Draft) -> None:
    """Draw many rows from the few, keeping each at least once."""
    for table in dict.fromkeys(filter(None, draft.tables)):
        own = [at for at, name in enumerate(draft.tables) if name == table]
        few = len(draft.arguments[own[0]])
        drawn = np.append(np.arange(few), draft.rng.integers(few, size=draft.declared.rows - few))
        rows = draft.rng.permutation(drawn)
        for at in own:
            draft.arguments[at] = draft.arguments[at][rows]


def many_rows(draft: Draft) -> None:
    heavy_ties(draft)
    _enlarge(draft, _VOXELS)
    for at, (kind, each) in enumerate(zip(draft.kinds, draft.arguments, strict=True)):
        if not draft.tables[at] and kind != "image":
            continue
        noise = draft.rng.random(each.shape)
        if kind == "time":
            # A few rows keep their time, so that the curve still starts where it did.
            later = np.ceil(np.maximum(noise - 0.04, 0) * 2**12) / 2**12
            draft.arguments[at] = each + later * _spread(each)
        elif kind == "risk":
            draft.arguments[at] = 0.8 * each + 0.2 * noise
        elif kind in ("score", "value", "feature", "image"):
            draft.arguments[at] = each + (noise - 0.5) * _spread(each)


def close_values(draft: Draft) -> None:
    """R takes times within 1.5e-8 of each other for one, so they stay a little further apart."""
    for kind, start, step in (("score", 0.75, -30), ("risk", 0.75, -30), ("time", 1.5, -24)):
        levels = draft.pooled(kind)
        if len(levels) > 1 and any(draft.tables[at] for at, _ in draft.of(kind)):
            draft.change(kind, lambda v: _ranked(v, levels, start, step))  # noqa: B023
    for kind in ("value", "image"):
        origin = 2.0**20 * _spread(draft.pooled(kind))
        draft.change(kind, lambda values: values + origin)  # noqa: B023


def small_units(draft: Draft) -> None:
    _rescale(draft, _SMALL_UNITS)


def large_units(draft: Draft) -> None:
    _rescale(draft, _LARGE_UNITS)


def extreme_values(draft: Draft) -> None:
    """Probabilities move towards 0 and 1. Otherwise the two ends of the scale move far out."""
    # Near 1, right formulas for 1 - p lose different digits, so only 0 is approached closely.
    draft.change("risk", lambda p: np.where(p < 0.5, p**9 * 2**8, 1 - (1 - p) / 16))
    for kind in ("score", "value", "image", "time"):
        if len(levels := draft.pooled(kind)):
            far = 2.0**10 * _spread(levels)
            moves = {levels[-1]: far} | ({} if kind == "time" else {levels[0]: -far / 2})
            draft.change(kind, lambda v: v + sum((v == k) * d for k, d in moves.items()))  # noqa: B023


def narrow_types(draft: Draft) -> None:
    _enlarge(draft, dict.fromkeys(_VOXELS, 3000))
    draft.change("mask", lambda mask: mask.astype(np.uint8))
    kind, low, high = [(np.uint8, 4, 255), (np.int16, -1024, 32000)][draft.rng.integers(2)]
    for at, image in draft.of("image"):
        draft.arguments[at] = draft.rng.integers(low, high, image.shape).astype(kind)


def _enlarge(draft: Draft, voxels: dict[int, int]) -> None:
    for at, volume in draft.of(*_VOLUMES):
        factor = int(np.ceil((voxels[volume.ndim] / volume.size) ** (1 / volume.ndim)))
        large = np.kron(volume, np.ones((factor,) * volume.ndim, volume.dtype))
        is_flipped = draft.rng.random(large.shape) < 0.01
        draft.arguments[at] = large ^ is_flipped if large.dtype == bool else large


def _rescale(draft: Draft, powers: dict[str, int]) -> None:
    for kind, power in (powers | {"variance": 2 * powers["amount"]}).items():
        draft.change(kind, lambda values: values * 2.0**power)  # noqa: B023


def _ranked(values: Array, levels: Array, start: float, step: int) -> Array:
    """Missing values and times of 0 stay as they are."""
    moved = start + (1 + np.searchsorted(levels, values)) * 2.0**step
    return np.where(np.isnan(values) | ((values == 0) & (start > 1)), values, moved)


def _spread(values: Array) -> float:
    """The power of two that is nearest to their range."""
    known = values[np.isfinite(values)]
    return float(2 ** np.round(np.log2(np.ptp(known) or 1))) if known.size else 1.0
