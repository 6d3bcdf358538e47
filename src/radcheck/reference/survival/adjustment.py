"""One hazard ratio under more and more adjustment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from radcheck.errors import InputError, unknown
from radcheck.reference.arrays import data_frame
from radcheck.reference.intervals import Estimate
from radcheck.reference.survival.cox_model import Cox, cox

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Ladder:
    exposure: str
    rungs: tuple[str, ...]
    models: tuple[Cox, ...]

    @property
    def hazard_ratios(self) -> dict[str, Estimate]:
        return {rung: fit.hazard_ratio() for rung, fit in zip(self.rungs, self.models, strict=True)}

    def to_frame(self) -> pd.DataFrame:
        rows = [model.to_frame().iloc[0] for model in self.models]
        return data_frame({name: [row[name] for row in rows] for name in rows[0].index}, self.rungs)

    def __repr__(self) -> str:
        table = self.to_frame().to_string(float_format="{:.4g}".format)
        return f"Ladder for {self.exposure}\n{table}"


def adjustment_ladder(
    time: ArrayLike,
    event: ArrayLike,
    data: pd.DataFrame,
    exposure: str,
    steps: Sequence[Sequence[str] | str],
    **options: Any,
) -> Ladder:
    """The exposure alone, then with each step's columns added to those before.

    Every rung uses the same rows, so a missing value in any column is an error: otherwise a change
    of patients would pass for an effect of adjustment. `options` go to `cox`.
    """
    if not hasattr(data, "columns"):
        raise InputError(f"`data` must be a data frame, not {type(data).__name__}.")
    columns: list[str] = []
    rungs, models = [], []
    for step in [exposure, *([steps] if isinstance(steps, str) else steps)]:
        added = [
            name for name in ([step] if isinstance(step, str) else step) if name not in columns
        ]
        for name in added:
            if name not in data.columns:
                raise unknown("column", name, map(str, data.columns))
        rungs.append(f"+ {', '.join(added)}" if columns else f"{exposure} alone")
        columns += added
        models.append(cox(time, event, data[columns], **options))
    return Ladder(exposure, tuple(rungs), tuple(models))
