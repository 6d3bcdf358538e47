from collections.abc import Iterator

from radcheck.audit.phrases import counted, listed
from radcheck.audit.rule import CannotAssess, Rule, Sighting, Study
from radcheck.findings import Severity


def look(study: Study) -> Iterator[Sighting]:
    if study.table.rows < 2:
        raise CannotAssess("With one row, every column is constant.")
    names = [column.name for column in study.undeclared(RULE.id) if column.is_constant]
    if names:
        verb = "take" if names[1:] else "takes"
        yield Sighting(
            names,
            len(names),
            f"{counted(len(names), 'column')} {verb} at most one value "
            f"in {study.table.rows} rows: {listed(names)}.",
        )


RULE = Rule(
    id="constant-column",
    severity=Severity.NOTE,
    finds="A column that takes one value, or none, apart from missing cells.",
    consequence=(
        "It cannot predict anything. Standardising it divides by zero, and beside an intercept "
        "it makes the design singular."
    ),
    fix=(
        "Leave it out of the model. If it should vary, look for a failed export or recode. "
        "To keep it, declare its one level in a schema."
    ),
    look=look,
)
