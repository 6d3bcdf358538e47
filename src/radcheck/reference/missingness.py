"""A mean that allows for who went unmeasured."""

import numpy as np
from numpy.typing import ArrayLike

from radcheck.errors import InputError
from radcheck.reference.arrays import labels, paired, vector


def mean_if_missing_at_random(values: ArrayLike, group: ArrayLike) -> float:
    """Weight each observed value by 1 over the share observed in its group. NaN is missing.

    This is unbiased if, within a group, being missing has nothing to do with the value (MAR).
    No weighting can repair values that are missing because of what they are (MNAR).

    >>> mean_if_missing_at_random([1, 1, 7, np.nan], ["a", "a", "b", "b"])
    4.0
    """
    paired(values=values, group=group)
    values, (names, of) = vector("values", values, allow_nan=True), labels("group", group)
    seen = ~np.isnan(values)
    share_seen = np.bincount(of, seen) / np.bincount(of)
    if not share_seen.all():
        raise InputError(f"No value is observed where `group` is {names[share_seen.argmin()]}.")
    return float((values[seen] / share_seen[of[seen]]).sum() / len(values))
