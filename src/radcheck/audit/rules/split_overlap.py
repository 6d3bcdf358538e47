import math
from collections.abc import Iterator

import numpy as np
import pyarrow.compute as pc

from radcheck.audit import design
from radcheck.audit.association import Contrast
from radcheck.audit.matching import agreement, near_copies, same_case, same_image
from radcheck.audit.phrases import listed
from radcheck.audit.rule import CannotAssess, Rule, Sighting
from radcheck.audit.study import Study
from radcheck.audit.subjects import codes_by_row, plain_ids
from radcheck.findings import Severity
from radcheck.records import Column
from radcheck.reference.arrays import Flags, Integers

_BY_FEATURES = "by equal features"


def look(study: Study) -> Iterator[Sighting]:
    test = design.held_out(study)
    ways: dict[str, Flags] = {}
    if study.id is not None and study.id.name not in study.table.partial:
        ways |= _by_id(study, study.id, test)
    for variable, codes in same_image(study):
        ways[f"by {variable.name}"] = _shared(codes, test)
    ways[_BY_FEATURES] = _shared(same_case(study), test)
    ways["by nearly equal features, as in a rescan"] = near_copies(study, test.group, test.others)
    seen, counts = np.zeros(study.table.rows, dtype=bool), []
    for way, rows in ways.items():
        counts += [f"{(rows & ~seen).sum()} {way}"] * bool((rows & ~seen).any())
        seen |= rows
    # A few discrete values can be rare together and still belong to two people.
    scales = sum(each.is_continuous for each in study.features)
    doubtful = scales < 3 and all(count.endswith(_BY_FEATURES) for count in counts)
    if seen.any():
        yield Sighting(
            [study.id.name] if study.id else [],
            int(seen.sum()),
            f"{seen.sum()} of {test.group.sum()} test rows match a training row: {listed(counts)}.",
            int(seen.argmax()),
            Severity.WARNING if doubtful else None,
        )
    if study.id is None or study.id.name in study.table.partial:
        raise CannotAssess(
            "Only features were compared. Name an id that both sets have, with --id."
        )


def _by_id(study: Study, column: Column, test: Contrast) -> dict[str, Flags]:
    plain = plain_ids(column)
    ways = {
        "by the same id": _shared(column.identities, test),
        "by an id in another format": _shared(codes_by_row(column, plain), test),
        "by an id with another suffix": _shared(design.subjects(study).codes, test),
    }
    # A-12 and B-12 may be one person or two, so the rest of the record must say which.
    for number in (r"(?P<number>\d+)\D*$", r"(?P<number>\d+)"):
        found = pc.extract_regex(plain, number)
        codes = codes_by_row(column, pc.if_else(found.is_valid(), found.field(0), None))
        rows = np.flatnonzero(_shared(codes, test))
        options = np.flatnonzero(test.others & (codes >= 0))
        alone = np.bincount(codes[options], minlength=codes.max() + 1)[codes[rows]] == 1
        rows, partner = rows[alone], np.zeros(codes.max() + 1, dtype=np.intp)
        partner[codes[options]] = options
        alike = agreement(study, rows, partner[codes[rows]]) > math.log(1e4 * max(len(rows), 1))
        ways["by an id in another format"][rows[alike]] = True
    return ways


def _shared(codes: Integers, test: Contrast) -> Flags:
    return np.asarray(test.group & (codes >= 0) & np.isin(codes, codes[test.others]))


RULE = Rule(
    id="split-overlap",
    severity=Severity.ERROR,
    finds="A patient who is in both the training and the test set.",
    consequence=(
        "The model is tested on someone it has learned, so its score is partly memory. A flexible "
        "model gains most, and so wins comparisons that it should lose."
    ),
    fix="Give each patient one id, and split by it, so that all of a patient's rows stay together.",
    look=look,
    method=(
        "One match is enough. Ids match whatever their case, separators, leading zeros, stock "
        "prefix or visit suffix; under another prefix, only if the records agree too. Without an "
        "id, rows match by checksum, by features too rare to be a coincidence, or by five or more "
        "measurements far closer than any two patients' are."
    ),
    example="""
        train, test = data[:200], data[198:].copy()
        test["patient"] = test["patient"].str.upper().str.replace("-", "_00")
        data, study["test"] = train, test
    """,
    repair='study["test"] = test[2:]',
)
