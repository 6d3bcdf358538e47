"""Which files are masks, and which image belongs to each. A doubtful pair is never made."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from radcheck.errors import InputError
from radcheck.records.volumes import SUFFIXES

_MASK_WORD = re.compile(r"(mask|seg|segm|segmentation|label|labelmap|roi|voi|gt|gtv)s?(tr|ts)?")
_IMAGE_WORD = re.compile(r"(image|img|imaging|volume|vol|scan|ct|mri?|pet)s?(tr|ts)?")
_CHANNEL = re.compile(r"(?<=\d)_0000$")
"""nnU-Net adds this to the name of a case's first image."""


@dataclass(frozen=True)
class Pair:
    mask: Path
    image: Path | None = None
    problem: str | None = None


def find_masks(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The masks, and the folders' other volumes. If no name says "mask", those that say nothing."""
    masks: dict[Path, Path] = {}
    others = []
    for path in paths:
        found = [path]
        if path.is_dir():
            if not (every := _volumes_in(path)):
                raise InputError(f"{path} holds no {', '.join(SUFFIXES)} file.")
            roles = {each: _is_a_mask(each.relative_to(path)) for each in every}
            wanted = True if any(roles.values()) else None
            if not (found := [each for each in every if roles[each] is wanted]):
                raise InputError(f"Every volume in {path} is named as an image. Name the masks.")
            others += sorted(set(every) - set(found))
        for each in found:
            masks.setdefault(Path(os.path.abspath(each)), each)  # noqa: PTH100 (keeps links apart)
    return list(masks.values()), others


def find_images(masks: list[Path], image: Path | None) -> list[Pair]:
    """`image` is one file, a name to look for beside each mask, or a folder to search."""
    if image is not None and not image.is_dir():
        if len(image.parts) == 1 and any((each.parent / image).is_file() for each in masks):
            return [Pair(each, each.parent / image) for each in masks]
        if not image.is_file():
            raise InputError(f"{image} does not exist, here or beside any mask.")
        return [Pair(each, image) for each in masks]
    if image is None:
        folders = dict.fromkeys(each.parent for each in masks)
        volumes = [each for folder in folders for each in _volumes_in(folder, deep=False)]
    else:
        volumes = _volumes_in(image)
    taken = {each.resolve() for each in masks}
    by_name, by_folder = defaultdict(list), defaultdict(list)
    for each in volumes:
        if each.resolve() not in taken and not _is_a_mask(Path(each.name)):
            by_name[_case_of(each)].append(each)
            by_folder[each.parent.resolve()].append(each)

    def paired(mask: Path) -> Pair:
        case, beside = _case_of(mask), by_folder[mask.parent.resolve()]
        alike = by_name[case] if case else []
        if image is None or len(alike) > 1:
            alike = [each for each in alike if each in beside]
        if not alike and len(beside) == 1 and _name_no_other_case(mask, beside[0]):
            alike = beside
        if len(alike) == 1:
            return Pair(mask, alike[0])
        return Pair(mask, problem="No one image matches its name. Name it, or its folder: --image.")

    return list(map(paired, masks))


def _volumes_in(folder: Path, *, deep: bool = True) -> list[Path]:
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if deep and not name.startswith((".", "__MACOSX"))]
        names = [name for name in names if name.lower().endswith(SUFFIXES) and name[0] != "."]
        found += [Path(parent, name) for name in names]
    return sorted(found)


def _words(name: str) -> list[str]:
    stem = _CHANNEL.sub("", re.sub(r"(?i)\.(nii(\.gz)?|nrrd)$", "", name))
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", stem).lower())


def _is_a_mask(relative: Path) -> bool | None:
    """The file's own name decides, or else the nearest folder's that says either."""
    for part in reversed(relative.parts):
        words = _words(part)
        if any(map(_MASK_WORD.fullmatch, words)):
            return True
        if any(map(_IMAGE_WORD.fullmatch, words)):
            return False
    return None


def _own_words(name: str) -> tuple[str, ...]:
    return tuple(
        w for w in _words(name) if not (_MASK_WORD.fullmatch(w) or _IMAGE_WORD.fullmatch(w))
    )


def _case_of(path: Path) -> tuple[str, ...]:
    """Its name without the words for a role, or if that leaves nothing, its folder's."""
    return _own_words(path.name) or _own_words(path.absolute().parent.name)


def _name_no_other_case(mask: Path, image: Path) -> bool:
    """As mask.nii and t2.nii do, or liver_mask.nii and ct.nii."""
    words = _own_words(mask.name)
    return not words or not (_own_words(image.name) or any(map(str.isdigit, words)))
