"""Which files are masks, and which image belongs to each. A doubtful pair is never made."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from radcheck.errors import InputError
from radcheck.radiomics.naming import case_words, is_a_mask, is_a_volume, modalities

_NO_MATCH = "No one image matches its name and folder. Name the image, or its folder: --image."


@dataclass(frozen=True)
class Pair:
    mask: Path
    image: Path | None = None
    problem: str | None = None


def find_masks(paths: Iterable[Path]) -> tuple[list[Path], list[Path]]:
    """The masks, and the folders' volumes that are named neither as masks nor as images.

    Where none is named as a mask, those are the masks.
    """
    masks: dict[Path, Path] = {}
    unclear: list[Path] = []
    for path in paths:
        found = [path]
        if path.is_dir():
            roles = {each: is_a_mask(each.relative_to(path)) for each in _volumes_in(path)}
            named, unnamed = ([f for f in roles if roles[f] is role] for role in (True, None))
            if not (found := named or unnamed):
                raise InputError(f"{path} holds no NIfTI or NRRD file that could be a mask.")
            unclear += unnamed if named else []
        for each in found:
            masks.setdefault(_absolute(each), each)
    return list(masks.values()), unclear


def find_images(masks: list[Path], image: Path | None) -> list[Pair]:
    """`image` is one file, a path to try from each mask's folder, or a folder to search."""
    if image is not None and not image.is_dir():
        if not image.is_absolute() and any((each.parent / image).is_file() for each in masks):
            return [Pair(each, Path(os.path.normpath(each.parent / image))) for each in masks]
        if not image.is_file():
            raise InputError(f"{image} does not exist, here or beside any mask.")
        return [Pair(each, image) for each in masks]
    taken = set(map(_absolute, masks))

    @cache
    def images_in(folder: Path, deep: bool) -> dict[tuple[str, ...], list[Path]]:
        by_case = defaultdict(list)
        for each in _volumes_in(folder, deep=deep):
            if _absolute(each) not in taken and not is_a_mask(each.relative_to(folder)):
                by_case[case_words(*each.relative_to(folder).parts)].append(each)
        return by_case

    def matches(mask: Path) -> list[Path]:
        parts = _absolute(mask).parts
        if image:
            # The whole of an image's path within the folder must end the mask's own.
            for start in range(len(parts)):
                if (case := case_words(*parts[start:])) in images_in(image, True) and case:
                    return images_in(image, True)[case]
        own = case_words(mask.name)
        for folder in dict.fromkeys([mask.parent, _home(mask)]):
            if image and not _absolute(folder).is_relative_to(_absolute(image)):
                continue
            beside = images_in(folder, False)
            if own in beside:
                return beside[own]
            # As ct.nii is for liver_mask.nii or roi_2.nii, but not for p2_mask.nii.
            if len({word.isdigit() for word in own}) < 2 and () in beside:
                return beside[()]
            others = [each for found in beside.values() for each in found]
            if not own and len(others) == 1 and is_a_mask(Path(others[0].name)) is False:
                return others
        return []

    chosen: dict[Path, Path] = {}
    homes = defaultdict(set)
    for mask in masks:
        wanted = modalities(mask.name)
        fitting = [each for each in matches(mask) if wanted <= (modalities(each.name) or wanted)]
        if len(fitting) == 1:
            chosen[mask] = fitting[0]
            homes[fitting[0]].add(_absolute(_home(mask)))
    # Masks in two cases' folders cannot both be of one image.
    return [
        Pair(mask, chosen[mask])
        if mask in chosen and len(homes[chosen[mask]]) == 1
        else Pair(mask, problem=_NO_MATCH)
        for mask in masks
    ]


def _home(mask: Path) -> Path:
    """Its folder, or the one above if that is just called "masks"."""
    is_only_a_role = mask.parent.name and not case_words(mask.parent.name)
    return mask.parent.parent if is_only_a_role else mask.parent


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (a link's own name is what identifies it)


def _volumes_in(folder: Path, *, deep: bool = True) -> list[Path]:
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        is_new = (real := Path(parent).resolve()) not in seen
        seen.add(real)
        folders[:] = sorted(f for f in folders if deep and is_new and not f.startswith((".", "__")))
        found += [Path(parent, name) for name in names if is_new and is_a_volume(name)]
    return sorted(found)
