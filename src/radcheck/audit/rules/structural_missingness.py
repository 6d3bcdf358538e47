from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from radcheck.audit.applicability import Structure, find_structure
from radcheck.audit.phrases import level_names, listed
from radcheck.audit.rule import Rule, Sighting, Study
from radcheck.findings import Severity
from radcheck.records import State


def look(study: Study) -> Iterator[Sighting]:
    for found in find_structure(study, study.undeclared(RULE.id)):
        names = [column.name for column in found.columns]
        absence = "not applicable" if found.state is State.NOT_APPLICABLE else "empty"
        inside, outside = (
            _share(study, found, found.explaining),
            _share(study, found, ~found.explaining),
        )
        yield Sighting(
            columns=[*names, found.driver.name],
            count=int(found.absent.sum()) * len(names),
            message=(
                f"{listed(names)} {'are' if names[1:] else 'is'} {absence} in {inside[0]} rows "
                f"where {found.driver.name} is {inside[1]}, "
                f"and in {outside[0]} where it is {outside[1]}."
            ),
            first_row=int(found.absent.argmax()),
        )


def _share(study: Study, found: Structure, chosen: NDArray[np.bool_]) -> tuple[str, str]:
    """ "70 of 70", and the levels that it counts."""
    counts = found.levels.counts
    share = f"{found.absent_by_level[chosen].sum()} of {counts[chosen].sum()}"
    return share, level_names(study, found.levels, np.flatnonzero(chosen).tolist(), "or")


RULE = Rule(
    id="structural-missingness",
    severity=Severity.WARNING,
    finds="A field that is not applicable, or empty, for whole levels of another field.",
    consequence=(
        "For these patients the value does not exist. Imputing it invents one, dropping them "
        "removes a whole group, and a missing-value indicator copies the other field."
    ),
    fix=(
        "Analyse the field only where it applies, or enter it as an interaction with the other "
        "field. Write not_applicable in those cells, and declare it with not_applicable_when."
    ),
    look=look,
)
