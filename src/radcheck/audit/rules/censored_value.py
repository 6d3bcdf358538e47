from collections.abc import Iterator

from radcheck.audit.phrases import listed
from radcheck.audit.rule import Rule, Sighting, Study
from radcheck.audit.tally import Tally
from radcheck.findings import Severity
from radcheck.records import State


def look(study: Study) -> Iterator[Sighting]:
    # Columns that share their bounds, such as repeats of one test, share a cause.
    by_bounds: dict[tuple[str, ...], Tally] = {}
    for column in study.undeclared(RULE.id):
        if cells := column.distinct(State.CENSORED):
            bounds = sorted({(cell.bound or 0.0, cell.direction) for cell in cells.values()})
            texts = tuple(f"'{direction}{bound:.12g}'" for bound, direction in bounds)
            for code in cells:
                by_bounds.setdefault(texts, Tally()).add(column, code)
    for texts, tally in by_bounds.items():
        yield tally.sighting(f"The bound {listed(texts, 'or')}")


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
)
