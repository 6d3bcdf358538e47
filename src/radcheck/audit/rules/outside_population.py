from collections.abc import Iterator

import numpy as np

from radcheck.audit.phrases import words_of
from radcheck.audit.rule import CannotAssess, Rule, Sighting, Study
from radcheck.findings import Severity
from radcheck.records import Column, State

_ADULT = 18
_LARGEST_MINORITY = 0.1
_OLDEST_MEDIAN = 110
# What may stand before "age" in the name of the patient's own, unlike `stent_age`.
_OWN_AGE = (
    *("pat", "pt", "subj", "partic", "person", "case", "recip", "demo", "clin", "char", "index"),
    *("diag", "dx", "base", "current", "entry", "enrol", "admi", "surg", "op", "scan", "study"),
)
# An age at some other event, of someone else, or not in years.
_OTHER_AGES = (
    *("quit", "start", "stop", "began", "smok", "drink", "onset", "menarch", "menopaus", "birth"),
    *("preg", "gestat", "sexual", "intercourse", "educ", "school", "donor", "relative", "child"),
    *("cigar", "tobacco", "alcohol"),
    *("day", "week", "month", "group", "band", "cat", "class", "decade", "scale", "std", "norm"),
)


def look(study: Study) -> Iterator[Sighting]:
    candidates = [column for column in study.table if _is_age_in_years(column)]
    if not candidates:
        raise CannotAssess("No column is named as the patient's age and holds years.")
    column = min(candidates, key=lambda c: (np.isnan(c.numbers).sum(), len(c.name), c.name))
    ages = column.numbers
    known = ages >= 0
    children = known & (ages < _ADULT)
    # A cohort that spans all ages has no edge at 18, so its children are not strays.
    if 0 < children.sum() <= _LARGEST_MINORITY * known.sum():
        yield Sighting(
            columns=[column.name],
            count=int(children.sum()),
            message=(
                f"{children.sum()} of {known.sum()} patients "
                f"{'is' if children.sum() == 1 else 'are'} under {_ADULT} by {column.name}, "
                f"in a cohort of adults with median age {np.median(ages[known]):.0f}."
            ),
            first_row=int(children.argmax()),
        )


def _is_age_in_years(column: Column) -> bool:
    words = words_of(column.name)
    if "age" not in words:
        return False
    before = words[: words.index("age")]
    if before and not before[-1].startswith(_OWN_AGE) and not before[-1].isdecimal():
        return False
    if any(word.startswith(_OTHER_AGES) for word in words) or not column.has(State.NUMERIC):
        return False
    # A median near zero is a standardised age or the number of an age band.
    return column.is_measurement and 5 < float(np.nanmedian(column.numbers)) < _OLDEST_MEDIAN


RULE = Rule(
    id="outside-population",
    severity=Severity.WARNING,
    finds="A few children, at most a tenth of the rows, in a cohort of adults.",
    consequence=(
        "Children have other diseases and other normal ranges. They are too few to learn from, "
        "yet lie far enough out to pull on a fit, and the model will seem to cover them."
    ),
    fix=(
        "State the intended population, exclude those outside it before any split, and report "
        "how many were excluded."
    ),
    look=look,
)
