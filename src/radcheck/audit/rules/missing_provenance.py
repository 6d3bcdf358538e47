import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np

from radcheck import vocabulary
from radcheck.audit.messages.cell_counts import in_rows
from radcheck.audit.messages.phrases import counted
from radcheck.audit.rule import Rule, Seen, Sighting, examined
from radcheck.audit.study import Study
from radcheck.errors import InputError, listed
from radcheck.files import MOST_SETTINGS_BYTES, provenance_beside, spreadsheet_text
from radcheck.findings import Severity
from radcheck.records import Column

# With PyRadiomics' defaults, which its record leaves out.
_CHANGE_THE_VALUES = {
    "binWidth": "25",
    "binCount": "None",
    "resampledPixelSpacing": "None",
    "normalize": "False",
    "force2D": "False",
    "resegmentRange": "None",
}


def look(study: Study) -> Seen:
    names = [
        n
        for n in study.table.names
        if n in vocabulary.NEEDS_SETTINGS and n not in vocabulary.PROVENANCE
    ]
    records = [
        c for c in study.table if c.name in vocabulary.RECORDS_SETTINGS and not c.says_nothing.all()
    ]
    if (stated := study.plan.provenance) and not stated.is_file():
        raise InputError(f"The provenance file {stated} does not exist.")
    if not names:
        return
    yield examined(*names, *records)
    for column in records:
        yield from _in_the_table(column)
    if not records and not stated:
        described, masks = _described_beside(study)
        if masks and "mask" in study.table.names:
            added = np.array(
                [bool(text) and text not in masks for text in study.table["mask"].texts]
            )
            yield from in_rows(
                ["mask"], added, "In {rows}, the mask is not in the provenance file."
            )
        if bare := sorted(name for name in names if name not in described):
            message = f"Nothing records how {counted(len(bare), 'feature')} came about"
            yield Sighting(bare, len(bare), f"{message}: {listed(bare)}.")


def _in_the_table(column: Column) -> Seen:
    blank = column.says_nothing[column.codes]
    yield from in_rows([column.name], blank, f"In {{rows}}, {column.name} is empty.")
    settings = [_settings_in(text or "") for text in column.distinct_texts.to_pylist()]
    keys = np.array([repr(each) for each in settings])[column.codes]
    kinds, counts = np.unique(keys[~blank], return_counts=True)
    known = [settings[code] for code in np.unique(column.codes[~blank])]
    varying = [name for name in known[0] if len({each.get(name) for each in known}) > 1]
    yield from in_rows(
        [column.name],
        ~blank & (keys != kinds[counts.argmax()]),
        f"In {{rows}}, the features were extracted with another {listed(varying, 'or')} than in "
        "the rest, so they are other variables under the same names.",
        Severity.ERROR,
    )


def _settings_in(text: str) -> dict[str, str]:
    def plain(value: str) -> str:
        return re.sub(r"\.0\b|\s", "", value)

    if ":" not in text:
        return {"binning": plain(text)}
    found = dict(re.findall(r"(\w+)['\"]: ?(\[[^\]]*\]|[\w.+-]+)", text[:10_000]))
    return {name: plain(found.get(name, usual)) for name, usual in _CHANGE_THE_VALUES.items()}


def _described_beside(study: Study) -> tuple[set[str], set[str]]:
    """The features and masks in what `radcheck features` wrote beside the study's tables."""
    described: set[str] = set()
    masks: set[str] = set()
    for file in filter(None, (study.table.file, *(link.table.file for link in study.linked))):
        record = provenance_beside(Path(file))
        with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            if record.stat().st_size <= 32 * MOST_SETTINGS_BYTES:
                stated = json.loads(record.read_bytes())
                described |= set(stated["features"])
                masks |= {spreadsheet_text(each["mask"]) for each in stated["inputs"]}
    return described, masks


RULE = Rule(
    id="missing-provenance",
    severity=Severity.WARNING,
    finds=(
        "Intensity or texture features with no record of how they were extracted, or with several."
    ),
    consequence=(
        "Their values depend on the binning and resampling, some by a factor of hundreds. Nobody "
        "can compute the same features for a new patient."
    ),
    fix=(
        "Extract every row with the same settings, and keep the extractor's record: its "
        "diagnostics columns, or a file named as `provenance` in the study file."
    ),
    look=look,
    guidance=("TRIPOD+AI 9b", "PROBAST 2.1"),
    method=(
        "Features are known by their family's name, such as glcm. A record is PyRadiomics' "
        "settings, a column or name that gives the bins, or the file that `radcheck features` "
        "writes. Rows whose binning, resampling, normalisation or window differ are an error."
    ),
    example='data["original_glcm_Contrast"] = rng.gamma(3, 2, len(data))',
    repair='data["bin_width"] = 25',
)
