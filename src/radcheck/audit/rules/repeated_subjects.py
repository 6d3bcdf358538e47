from collections.abc import Iterator

import numpy as np

from radcheck.audit.phrases import counted
from radcheck.audit.rule import CannotAssess, Rule, Sighting, Study
from radcheck.findings import Severity


def look(study: Study) -> Iterator[Sighting]:
    if study.id is None:
        raise CannotAssess("Name the patient identifier with --id.")
    if study.declares(RULE.id, study.id):
        return
    subjects = study.id.identities
    known = subjects >= 0
    if not known.any():
        raise CannotAssess(f"{study.id.name} is empty.")
    rows_of = np.bincount(subjects[known])
    repeated = known & (rows_of[subjects] > 1)
    if repeated.any():
        yield Sighting(
            [study.id.name],
            int(repeated.sum()),
            f"{repeated.sum()} rows share {counted(int((rows_of > 1).sum()), 'value')} of "
            f"{study.id.name}, so {known.sum()} rows hold only {(rows_of > 0).sum()} subjects.",
            int(repeated.argmax()),
        )


RULE = Rule(
    id="repeated-subjects",
    severity=Severity.WARNING,
    finds="An identifier that occurs in more than one row.",
    consequence=(
        "A split by row puts one patient on both sides, so the model is tested on people it has "
        "seen. Standard errors that assume independent rows are too small."
    ),
    fix=(
        "Split and resample by patient, and use clustered errors or one row a patient. Declare "
        "the columns that identify a row with unique_key, the patient's first."
    ),
    look=look,
)
