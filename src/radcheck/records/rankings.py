"""What counts as robust in a ranking, for all that write, draw, select from or audit one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from radcheck.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

THRESHOLD = 0.15
# Below this, agreement is conventionally called poor.
MIN_ICC = 0.5
WINDOW = (40, 60)


def measure_of(ranking: pd.DataFrame) -> str:
    """cmv, or with no phantom, iwv."""
    if (measure := "cmv" if "cmv" in ranking else "iwv") not in ranking:
        raise InputError("The ranking has neither a cmv column nor an iwv column.")
    return measure


def has_low_icc(ranking: pd.DataFrame) -> pd.Series[bool]:
    """As judged when the ranking was made, or else by `MIN_ICC`, if it has the ICC at all.

    IWV is a median over a width. A long tail widens the one and many zeros shrink the other, so it
    can be small although a subject's two values are unrelated.
    """
    import pandas as pd

    if "low_icc" in ranking:
        return ranking["low_icc"].isin([True])
    if "icc" in ranking:
        return ~(pd.to_numeric(ranking["icc"], errors="coerce").astype(float) >= MIN_ICC)
    return pd.Series(False, ranking.index)


def is_robust(ranking: pd.DataFrame, threshold: float = THRESHOLD) -> pd.Series[bool]:
    return (ranking[measure_of(ranking)] <= threshold) & ~has_low_icc(ranking)
