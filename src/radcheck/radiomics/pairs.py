"""Each subject's two rows: left and right, test and retest, or two outlines."""

import re

import numpy as np

from radcheck.errors import InputError
from radcheck.radiomics.feature_tables import FeatureTable
from radcheck.reference.arrays import Integers


def subjects_of(table: FeatureTable, column: str, pattern: str | None) -> list[str]:
    """With `pattern`, the part of each cell that it, or its first group, matches."""
    found = table.filled_in(column).tolist()
    if pattern is not None:
        try:
            matches = [re.search(pattern, text) for text in found]
        except re.error as error:
            raise InputError(f"The subject pattern is not a regular expression: {error}.") from None
        found = [each[min(each.re.groups, 1)] or "" if each else "" for each in matches]
        table.require(column, np.array(found) != "", "matched by the subject pattern")
    return [text.casefold() for text in found]


def pair_rows(subjects: list[str], sides: list[str] | None, positions: Integers) -> Integers:
    """Subjects x 2, with -1 for an absent row. Without sides, a subject's rows are in order."""
    levels = sorted(set(sides or ()))
    if sides and (len(levels) != 2 or "" in levels):
        rarest = (
            sides.index(min(levels, key=lambda each: (bool(each), sides.count(each))))
            if len(levels) < 100
            else 0
        )
        raise InputError(
            f"The side must take two values and no blank, but takes {len(levels)}. See row "
            f"{positions[rarest] + 1}."
        )
    pairs: dict[str, list[int]] = {}
    for row, subject in enumerate(subjects):
        pair = pairs.setdefault(subject, [-1, -1])
        place = levels.index(sides[row]) if sides else int(pair[0] >= 0)
        if pair[place] >= 0:
            raise InputError(
                f"Rows {positions[pair[place]] + 1} and {positions[row] + 1} give one subject more "
                "than a pair. Keep one region, view or visit with --where COLUMN=VALUE."
            )
        pair[place] = row
    return np.array([pairs[subject] for subject in sorted(pairs)])
