"""Whose each row is, and when it was measured, where a column or a variable says so."""

import re
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radcheck import vocabulary
from radcheck.trace.record.influences import Place, Rows, Sources, positions
from radcheck.trace.record.values import as_array, dimensions, is_frame, is_pandas, is_polars

# With fewer, the column is a category, such as case or control.
_FEWEST_PATIENTS = 8


@dataclass(frozen=True)
class Column:
    name: str
    values: NDArray[Any]
    rows: Rows | None
    """None for a variable, which is taken to be in the order of data of its length."""
    is_declared: bool
    is_certain: bool
    """Otherwise only its name suggests what it is."""

    def at(self, rows: Rows, sources: Sources) -> tuple[NDArray[np.bool_], NDArray[Any]]:
        """Which of the rows it knows, and their values."""
        if self.rows is not None:
            where = positions(rows, self.rows)
        else:
            where = np.full(len(rows), -1)
            for start in (e.start for e in sources.of(rows) if e.size == len(self.values)):
                is_inside = (rows >= start) & (rows < start + len(self.values))
                where[is_inside] = rows[is_inside] - start
        return where >= 0, self.values[where[where >= 0]]


class Facts:
    def __init__(self, id: str | None, time: str | None, subject_pattern: str | None) -> None:
        self.id, self.time = id, time
        self.pattern = re.compile(subject_pattern) if subject_pattern else None
        self.patients: dict[object, Column] = {}
        self.times: dict[object, Column] = {}

    def note_frame(self, frame: Any, rows: Rows) -> None:
        for name, kind in zip(frame.columns, frame.dtypes, strict=True):
            is_date = str(kind).lower().startswith("date")
            is_text = self.pattern and str(kind).lower().startswith(("object", "str"))
            if is_date or is_text or self.may_matter(str(name)):
                self._note(str(name), frame[name], rows)
        for level, name in enumerate(frame.index.names if is_frame(frame) else ()):
            values = frame.index.get_level_values(level)
            if values.dtype.kind == "M" or self.pattern or self.may_matter(str(name)):
                self._note(str(name or "the index"), values, rows)

    def note_variable(self, name: str, values: Any, rows: Rows | None = None) -> None:
        is_a_vector = isinstance(values, list) or dimensions(values) == 1
        if not is_a_vector or len(values) < _FEWEST_PATIENTS or is_pandas(values):
            return
        if self.may_matter(name) or (self.pattern and isinstance(values[0], str | Path)):
            is_flat = not isinstance(values, list) or isinstance(values[0], str | Path | Real)
            if is_flat:
                self._note(name, as_array(values).copy(), rows)

    def note_images(self, files: NDArray[Any], rows: Rows) -> None:
        patients = self._patients_in(files)
        column = Column("the image's file name", patients, rows, bool(self.pattern), True)
        if len(patients) and not self.id:
            self.patients[rows.tobytes()] = column

    def note_repeats(self, place: Place, originals: Rows, rows: Rows) -> None:
        name = f"the record repeated at {place}"
        self.patients[int(rows[0])] = Column(name, originals, rows, False, True)

    def is_patient(self, name: object) -> bool:
        return _is(str(name), self.id) if self.id else _suggests(str(name))[0]

    def may_matter(self, name: str) -> bool:
        return any(_suggests(name)) or _is(name, self.id) or _is(name, self.time)

    def _note(self, name: str, column: Any, rows: Rows | None) -> None:
        if dimensions(column) != 1 or not len(column):
            return
        if is_polars(column):
            column = column.to_pandas()
        if hasattr(column, "notna") and rows is not None:
            column, rows = column[present := np.asarray(column.notna())], rows[present]
        key = (name, len(column), None if rows is None else int(rows.sum()))
        patient, perhaps, time = _suggests(name)
        is_an_id = _is(name, self.id) or (not self.id and (patient or perhaps))
        if is_an_id or (self.pattern and not self.id and _names_each_row(column)):
            texts = self._patients_in(np.asarray(column).astype(str))
            if len(texts) and (self.id or len(set(texts[:10_000].tolist())) >= _FEWEST_PATIENTS):
                declared = bool(self.id or self.pattern)
                certain = declared or (patient and rows is not None)
                self.patients[key] = Column(name, texts, rows, declared, certain)
        is_a_time = _is(name, self.time) or (not self.time and (column.dtype.kind == "M" or time))
        if is_a_time and (moments := _as_moments(column)) is not None:
            certain = bool(self.time) or column.dtype.kind not in "iuf"
            self.times[key] = Column(name, moments, rows, bool(self.time), certain)

    def _patients_in(self, ids: NDArray[Any]) -> NDArray[Any]:
        """An id that the pattern does not match stays as it is. Empty if it matches none."""
        if not self.pattern:
            return ids
        found, part = list(map(self.pattern.search, ids.tolist())), min(self.pattern.groups, 1)
        stems = [match[part] if match else text for match, text in zip(found, ids, strict=True)]
        return np.array(stems if any(found) else [], dtype=str)


def _names_each_row(column: Any) -> bool:
    first = np.asarray(column[:1000] if not is_pandas(column) else column.iloc[:1000]).tolist()
    return all(isinstance(e, str | Path) for e in first) and len(set(first)) == len(first)


def _as_moments(column: Any) -> NDArray[np.float64] | None:
    if column.dtype.kind in "iuf":
        return np.asarray(column, dtype=float)
    try:
        # Only dates in ISO order, which cannot be misread.
        return np.asarray(column, dtype="datetime64[s]").astype(float)
    except (ValueError, TypeError):
        return None


def _is(name: str, declared: str | None) -> bool:
    return declared is not None and name.strip().casefold() == declared.strip().casefold()


@lru_cache(maxsize=1 << 16)
def _suggests(name: str) -> tuple[bool, ...]:
    is_a_patient = name in vocabulary.IDENTIFIER and name in vocabulary.PATIENT
    return is_a_patient, name in vocabulary.CLUSTER, name in vocabulary.MOMENT
