import re
from collections.abc import Iterator

from radcheck.audit.rule import Rule, Sighting
from radcheck.audit.study import Study
from radcheck.audit.tally import Tally
from radcheck.errors import listed
from radcheck.findings import Severity
from radcheck.records import State


def look(study: Study) -> Iterator[Sighting]:
    # Columns that share their bounds, such as repeats of one test, share a cause.
    by_bounds: dict[tuple[str, ...], Tally] = {}
    for column in study.undeclared(RULE.id):
        if cells := column.distinct(State.CENSORED):
            bounds = sorted({(cell.bound or 0.0, cell.direction) for cell in cells.values()})
            texts = tuple(_quoted(f"{direction}{bound:.12g}") for bound, direction in bounds)
            by_bounds.setdefault(texts, Tally()).add(column, cells)
    for texts, tally in by_bounds.items():
        yield tally.sighting(f"The bound {listed(texts, 'or')}", about=" ".join(texts))


def _quoted(bound: str) -> str:
    return "(not shown)" if re.search(r"(?<![.\d])\d{7}", bound) else f"'{bound}'"


RULE = Rule(
    id="censored-value",
    severity=Severity.ERROR,
    finds="A bound such as >=90 or <0.1 in a column of numbers.",
    consequence=(
        "Converting the column to numbers makes these cells missing. They are its most extreme "
        "values, so dropping or imputing them biases every mean and slope."
    ),
    fix=(
        "Keep the bound and a censoring indicator, and use a model for censored values or a "
        "category that ends at the bound. Then declare it with censored_at in a schema."
    ),
    look=look,
    guidance=("TRIPOD+AI 12b", "PROBAST 4.2"),
    method="A cell counts if it is a comparison and a number, such as >=90, <0.1 or 90+.",
    example='data["marker"] = data["marker"].astype(str).mask(data["marker"] >= 40, ">=40")',
    repair="""
        data["marker_capped"] = data["marker"] == ">=40"
        data["marker"] = data["marker"].replace(">=40", "40")
    """,
)
