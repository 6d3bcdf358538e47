"""A join that cannot multiply rows, or lose them unseen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from radcheck.errors import InputError, listed, unknown


@dataclass(frozen=True, repr=False)
class Joined:
    frame: pd.DataFrame
    lost_left: pd.DataFrame
    """The rows that found no partner, a missing key included."""
    lost_right: pd.DataFrame

    def __repr__(self) -> str:
        lost = f"{len(self.lost_left)} lost on the left, {len(self.lost_right)} on the right"
        return f"Joined({len(self.frame)} rows; {lost})"


def join(
    left: pd.DataFrame, right: pd.DataFrame, on: str | Sequence[str], *, many_to_one: bool = False
) -> Joined:
    """An inner join on keys that are unique in both tables or, with `many_to_one`, on the right.

    Unlike in `pd.merge`, missing or blank keys do not match, and other columns may not share a
    name.
    """
    keys = [on] if isinstance(on, str) else list(on)
    complete = []
    for side, frame in {"left": left, "right": right}.items():
        for key in keys:
            if key not in frame.columns:
                raise InputError(f"`{side}`: {unknown('column', key, map(str, frame.columns))}")
        blank = frame[keys].isna() | frame[keys].map(lambda key: str(key).strip() == "")
        complete.append(~blank.any(axis="columns").to_numpy())
        repeats = int(frame[keys][complete[-1]].duplicated(keep=False).sum())
        if repeats and not (many_to_one and side == "left"):
            raise InputError(
                f"{repeats} rows of `{side}` share a key, so the join would copy rows."
            )
    if shared := sorted(map(str, set(left.columns) & set(right.columns) - set(keys))):
        raise InputError(f"Both tables have {listed(shared)}. Rename or drop one copy.")

    mine, theirs = (pd.MultiIndex.from_frame(frame[keys]) for frame in (left, right))
    in_right = mine.isin(theirs) & complete[0]
    in_left = theirs.isin(mine) & complete[1]
    if not in_right.any():
        raise InputError("No key is in both tables. Compare their types, case and leading zeros.")
    return Joined(left[in_right].merge(right[in_left], on=keys), left[~in_right], right[~in_left])
