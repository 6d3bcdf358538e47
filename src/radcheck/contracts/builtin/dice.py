"""How much two outlines overlap, whatever the background around them."""

import numpy as np

from radcheck.contracts.cases.masks import inside_of, voxels
from radcheck.contracts.contract import Call, Case, Contract, mistakes
from radcheck.contracts.drawing import record
from radcheck.contracts.judging import agrees_with, unchanged_by
from radcheck.reference.arrays import Flags


def oracle(a: Flags, b: Flags) -> float:
    """Dice's (1945) coefficient: the shared voxels over the mean size of the two regions."""
    first, second = inside_of(a), inside_of(b)
    return 2 * len(first & second) / (len(first) + len(second))


def jaccard_index(a: Flags, b: Flags) -> float:
    """This is the intersection over the union, which is D/(2 - D) for a Dice coefficient D."""
    return float((a & b).sum() / (a | b).sum())


def masks_added_as_booleans(a: Flags, b: Flags) -> float:
    """The masks are added before they are counted. A sum of booleans is their union, so shared
    voxels count once and a perfect match scores 2."""
    return 2 * jaccard_index(a, b)


def overlap_not_doubled(a: Flags, b: Flags) -> float:
    """The shared voxels count once above and twice below, so a perfect match scores one half."""
    return oracle(a, b) / 2


def background_agrees(a: Flags, b: Flags) -> float:
    """This is the share of voxels that agree, which a wide background takes close to 1."""
    return float((a == b).mean())


def smoothed(a: Flags, b: Flags) -> float:
    """One is added above and below, as in a training loss, which flatters small regions."""
    return float((2 * (a & b).sum() + 1) / (a.sum() + b.sum() + 1))


def _arguments(case: Case) -> Call:
    masks = np.zeros((2, 2, 3, 4), bool)
    for mask, name in zip(masks, "ab", strict=True):
        mask[tuple(np.array(case[name][axis], int) for axis in "ijk")] = True
    return tuple(masks)


def contract() -> Contract:
    cases = record(a=voxels(), b=voxels())
    three = {"i": [0, 0, 1], "j": [0, 0, 0], "k": [0, 1, 1]}
    others: tuple[Case, ...] = (
        {"i": [0, 0], "j": [0, 0], "k": [1, 2]},
        three,
        {"i": [1], "j": [2], "k": [3]},
        {"i": [], "j": [], "k": []},
    )
    return Contract(
        name="dice",
        parameters=("a", "b"),
        returns="the overlap",
        conventions=(
            "`a` and `b` are boolean or uint8, 3D and of one shape, and at most one is empty. The "
            "overlap is 2|a ∩ b|/(|a| + |b|), over the whole volume and with no smoothing term."
        ),
        shape=lambda a, b: (),
        reference=oracle,
        oracle=oracle,
        properties=[
            agrees_with(oracle, _arguments)(
                "definition",
                "Equal regions score 1, and regions that share nothing score 0.",
                cases,
                examples=[{"a": three, "b": each} for each in others],
                draws=15,
            ),
            unchanged_by(
                "order-and-padding",
                "Neither the order of the two nor the background around them matters.",
                cases,
                _arguments,
                lambda a, b: (np.pad(b, 1), np.pad(a, 1)),
            ),
        ],
        mistakes=mistakes(
            jaccard_index, masks_added_as_booleans, overlap_not_doubled, background_agrees, smoothed
        ),
        shrink_budget=60,
    )
