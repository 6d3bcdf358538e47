"""A clean synthetic table, and one way to spoil it for each pathology.

Each planter returns what it planted, so the expected finding never comes from the audit.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from radcheck.reference.arrays import Seed

Cells = dict[str, list[str]]


@dataclass(frozen=True)
class Planted:
    columns: list[str]
    count: int


def clean_table(n: int = 120, *, rng: Seed) -> Cells:
    """Adults with no pathology in their records. The id is `patient`, the outcome `relapse`."""
    rng = np.random.default_rng(rng)

    def balanced(*levels: str) -> list[str]:
        return [levels[row % len(levels)] for row in rng.permutation(n)]

    return {
        "patient": [f"synthetic-{row:03d}" for row in range(1, n + 1)],
        "age": [str(age) for age in rng.integers(35, 86, n)],
        "stage": balanced("1a", "1b", "2", "3"),
        "treatment_type": balanced("ablation", "resection", "resection"),
        "marker": [f"{value:.1f}" for value in 1 + rng.gamma(3, 6, n)],
        "stay_days": [str(days) for days in 1 + rng.poisson(5, n)],
        "margin_mm": [f"{value:.1f}" for value in rng.uniform(0.5, 15, n)],
        "relapse": balanced("0", "1"),
    }


def _overwrite(cells: Cells, column: str, rows: list[int], text: str) -> Planted:
    for row in rows:
        cells[column][row] = text
    return Planted([column], len(rows))


def _some_rows(cells: Cells, count: int, rng: np.random.Generator) -> list[int]:
    return sorted(rng.choice(len(cells["patient"]), count, replace=False).tolist())


def _censored_value(cells: Cells, rng: np.random.Generator) -> Planted:
    highest = np.argsort([float(text) for text in cells["marker"]])[-9:].tolist()
    return _overwrite(cells, "marker", highest, f">={cells['marker'][highest[0]]}")


def _text_in_numeric(cells: Cells, rng: np.random.Generator) -> Planted:
    return _overwrite(cells, "stay_days", _some_rows(cells, 3, rng), "transferred")


def _structural_missingness(cells: Cells, rng: np.random.Generator) -> Planted:
    ablated = [row for row, text in enumerate(cells["treatment_type"]) if text == "ablation"]
    _overwrite(cells, "margin_mm", ablated, "not applicable")
    return Planted(["margin_mm", "treatment_type"], len(ablated))


def _outside_population(cells: Cells, rng: np.random.Generator) -> Planted:
    return _overwrite(cells, "age", _some_rows(cells, 2, rng), "9")


def _confusable_fields(cells: Cells, rng: np.random.Generator) -> Planted:
    cells["treatment_approach"] = rng.choice(["open", "keyhole"], len(cells["patient"])).tolist()
    return Planted(["treatment_type", "treatment_approach"], 2)


def _constant_column(cells: Cells, rng: np.random.Generator) -> Planted:
    cells["consented"] = ["yes"] * len(cells["patient"])
    return Planted(["consented"], 1)


def _few_events(cells: Cells, rng: np.random.Generator) -> Planted:
    cells["relapse"] = ["0"] * len(cells["patient"])
    return _overwrite(cells, "relapse", _some_rows(cells, 11, rng), "1")


def _repeated_subjects(cells: Cells, rng: np.random.Generator) -> Planted:
    rows = _some_rows(cells, 3, rng)
    return _overwrite(cells, "patient", rows, cells["patient"][rows[0]])


PLANTERS: dict[str, Callable[[Cells, np.random.Generator], Planted]] = {
    "censored-value": _censored_value,
    "text-in-numeric": _text_in_numeric,
    "structural-missingness": _structural_missingness,
    "outside-population": _outside_population,
    "confusable-fields": _confusable_fields,
    "constant-column": _constant_column,
    "few-events": _few_events,
    "repeated-subjects": _repeated_subjects,
}


def faulty_table(rule: str, n: int = 120, *, rng: Seed) -> tuple[Cells, Planted]:
    """The clean table with the one pathology that `rule` finds."""
    rng = np.random.default_rng(rng)
    cells = clean_table(n, rng=rng)
    return cells, PLANTERS[rule](cells, rng)
