"""What a volume's name and folders say of it: its role, its modality and its case."""

import re
from pathlib import Path

_MASK = re.compile(r"(mask|d?seg|segm|segmentation|label|labelmap|roi|voi|gt|gtv)s?(tr|ts)?")
_IMAGE = re.compile(r"(image|img|imaging|volume|vol|scan|phantom)s?(tr|ts)?")
_SEQUENCE = r"t[12](?:w|ce?|gd)?"
_MODALITY = re.compile(rf"ct|mri?|pet|flair|dwi|adc|{_SEQUENCE}")
_WORD = re.compile(rf"(?<![^\W_]){_SEQUENCE}(?![^\W_])|[^\W\d_]+|\d+")
# nnU-Net adds _0000 to the name of a case's first image.
_ENDING = re.compile(r"(?i)((?<=\d)_0000)?\.(nii(\.gz)?|nrrd|nhdr|mh[ad]|hdr|mgz)$")


def is_a_volume(name: str) -> bool:
    """In any format, so that one which cannot be read is reported and not passed over."""
    return not name.startswith(".") and bool(_ENDING.search(name))


def is_a_mask(relative: Path) -> bool | None:
    """The file's own name decides, or else the nearest folder's that says either."""
    for part in reversed(relative.parts):
        words = _words(part)
        if any(map(_MASK.fullmatch, words)):
            return True
        if any(map(_IMAGE.fullmatch, words)) or (part == relative.name and modalities(part)):
            return False
    return None


def modalities(name: str) -> set[str]:
    return set(filter(_MODALITY.fullmatch, _words(name)))


def case_words(*parts: str) -> tuple[str, ...]:
    """What is left without the words for roles and modalities."""
    words = (word for part in parts for word in _words(part))
    return tuple(w for w in words if not any(p.fullmatch(w) for p in (_MASK, _IMAGE, _MODALITY)))


def _words(name: str) -> list[str]:
    return _WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", _ENDING.sub("", name)).lower())
