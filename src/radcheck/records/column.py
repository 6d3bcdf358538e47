"""A column of cells, stored as its distinct texts and one code a row."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from radcheck.records.cells import Cell, State, is_excuse, parse_cell
from radcheck.records.notation import DecimalMark

# The spellings that Arrow converts in bulk; `parse_cell` reads the rest one at a time.
_BULK_NUMBER = r"^-?[0-9]{1,99}(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?$"
# Stages, grades and chromosomes: 1a, 2+, X, Tis, IIIb. They stand among a few small integers.
_GRADE = re.compile(
    r"\d\d?([a-e]\d?|mic?|x|[a-z]{0,3}[-+]|[-/]\d)|[xy]|mt|is|[cpy]{0,2}[tnmg](x|is|a|\d[a-d]?)"
    r"|[iv]{1,3}[a-c]?",
    re.IGNORECASE,
)
_TOP_GRADE = 22
# Catalogue codes and identifiers: V45.1, AB-1042, 1042b.
_CODE = re.compile(r"[a-z]{1,4}[-_]?\d[\d.]*[a-z]?|\d{3,}[a-e]", re.IGNORECASE)
_POSTCODE = re.compile(r"\d{5}-\d{4}")
WITH_A_UNIT = re.compile(r"-?\d+([.,]\d+)? ?(%|°?[^\W\d_]{1,6}(/[\w.]{1,8}){0,2})")
_ABSENT = (State.MISSING, State.NOT_APPLICABLE)


@dataclass(frozen=True)
class Levels:
    """A column seen as categories."""

    names: tuple[str, ...]
    codes: NDArray[np.intp]
    """Each row's position in `names`, or -1 where the cell is missing."""

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.names) + 1)[1:]


class Column:
    """Cells of one field. Each distinct text is parsed once, however many rows hold it."""

    def __init__(self, name: str, encoded: pa.DictionaryArray, decimal: DecimalMark = ".") -> None:
        self.name = name
        self.decimal = decimal
        self.codes: NDArray[np.int32] = encoded.indices.to_numpy()
        """Each row's position among the distinct cells."""
        self._texts = encoded.dictionary
        self._numbers, self._states = _parse(self._texts, decimal)
        self.is_measurement = self._holds_measurements()
        """Whether the column records a quantity, as opposed to categories, codes or names."""
        if not self.is_measurement:
            self._states[np.isin(self._states, (State.SENTINEL, State.CENSORED))] = State.LABEL

    @classmethod
    def from_series(cls, series: pd.Series[Any]) -> Column:
        return cls(str(series.name), encode_series(series))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> Cell:
        return self._cell(int(self.codes[row]))

    def __repr__(self) -> str:
        counts = np.bincount(self.states, minlength=len(State))
        seen = ", ".join(f"{counts[s]} {s.name.lower()}" for s in State if counts[s])
        return f"Column({self.name!r}: {seen})"

    @property
    def numbers(self) -> NDArray[np.float64]:
        """One number a row; NaN wherever the state is not numeric."""
        return self._numbers[self.codes]

    @property
    def states(self) -> NDArray[np.int8]:
        return self._states[self.codes]

    @property
    def texts(self) -> NDArray[np.object_]:
        texts: NDArray[np.object_] = self._texts.to_numpy(zero_copy_only=False)
        return texts[self.codes]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """Rows that hold each distinct cell."""
        return np.bincount(self.codes, minlength=len(self._texts))

    @property
    def is_constant(self) -> bool:
        """Whether the cells that are not missing take fewer than two values."""
        return self.levels(at_most=1) is not None

    @cached_property
    def identities(self) -> NDArray[np.intp]:
        """One integer a row, equal where the text is, case and padding aside; -1 if missing.

        Text is compared, not numbers: as identifiers, 1.1 and 1.10 are two.
        """
        same = encode(self._folded_texts()).indices.to_numpy()
        return np.where(np.isin(self._states, _ABSENT), -1, same)[self.codes]

    def has(self, state: State) -> bool:
        return bool((self._states == state).any())

    def distinct(self, *states: State) -> dict[int, Cell]:
        """The distinct cells in any of `states` (all, if none is given), by their code."""
        codes = np.flatnonzero(np.isin(self._states, states or list(State)))
        return {code: self._cell(code) for code in codes.tolist()}

    def levels(self, at_most: int) -> Levels | None:
        """The categories in sorted order, or None if there are more than `at_most`.

        Spellings that differ only in case, padding or the form of a number are one level.
        """
        spellings_allowed = 4 * at_most + 16
        if len(self._texts) > spellings_allowed:
            return None
        spellings: dict[tuple[float, str], list[tuple[str, int]]] = {}
        for code, cell in self.distinct().items():
            if cell.state is not State.MISSING:
                text = (cell.text or "").strip()
                key = (np.inf, text.casefold()) if cell.number is None else (cell.number, "")
                spellings.setdefault(key, []).append((text, code))
        if len(spellings) > at_most:
            return None
        groups = [spellings[key] for key in sorted(spellings)]
        level_of = np.full(len(self._texts), -1)
        for level, group in enumerate(groups):
            level_of[[code for _, code in group]] = level
        return Levels(tuple(min(group)[0] for group in groups), level_of[self.codes])

    def to_series(self) -> pd.Series[Any]:
        """Numbers as numbers and true/false as booleans; every other cell keeps its text."""
        missing = self._states == State.MISSING
        numeric = self._states == State.NUMERIC
        # A leading zero or a sixteenth digit marks an identifier, which a float would alter.
        identifier = pc.match_substring_regex(self._texts, r"^\s*(0[0-9]+|[0-9]{16,})\s*$")
        as_numbers = self.is_measurement and not identifier.true_count
        if as_numbers and (numeric | missing).all():
            whole = not missing.any() and (self._numbers % 1 == 0).all()
            exact = whole and np.abs(self._numbers).max() < 2**53
            return pd.Series(self.numbers, name=self.name, dtype="int64" if exact else "float64")
        values = self._texts.to_numpy(zero_copy_only=False)
        folded = self._folded_texts().to_numpy(zero_copy_only=False)
        if not missing.all() and (missing | (folded == "true") | (folded == "false")).all():
            flags = pd.Series((folded == "true")[self.codes], name=self.name)
            return flags.astype("boolean").mask(missing[self.codes]) if missing.any() else flags
        values[missing] = None
        if as_numbers:
            values[numeric] = self._numbers[numeric]
        return pd.Series(values[self.codes], name=self.name, dtype=object)

    def _folded_texts(self) -> pa.Array:
        return pc.utf8_lower(pc.utf8_trim_whitespace(self._texts))

    def _cell(self, code: int) -> Cell:
        cell = parse_cell(self._texts[code].as_py(), self.decimal)
        if self._states[code] == State.LABEL:
            return replace(cell, state=State.LABEL)
        return cell

    def _holds_measurements(self) -> bool:
        numbers = self._numbers[self._states == State.NUMERIC]
        not_numbers = np.flatnonzero(np.isin(self._states, (State.SENTINEL, State.CENSORED)))
        if not len(not_numbers) or not (len(numbers) or self.has(State.CENSORED)):
            return bool(len(numbers))
        texts = dict(zip(not_numbers, self._texts.take(not_numbers).to_pylist(), strict=True))
        texts = {code: text.strip() for code, text in texts.items()}
        on_a_scale = len(numbers) and ((numbers % 1 == 0) & (numbers <= _TOP_GRADE)).all()
        if on_a_scale and any(map(_GRADE.fullmatch, texts.values())):
            return False
        if sum(bool(_CODE.fullmatch(text)) for text in texts.values()) > len(numbers) / 20 + 1:
            return False
        if any(map(_POSTCODE.fullmatch, texts.values())):
            return False
        words = [
            code
            for code, text in texts.items()
            if self._states[code] == State.SENTINEL and not is_excuse(text)
        ]
        with_units = {code for code in words if WITH_A_UNIT.fullmatch(texts[code])}
        if len(with_units) >= 5 and len(with_units) >= 0.8 * len(words):
            return True
        if not len(numbers):
            return False
        if not words:
            return True
        if self.counts[words].sum() < self.counts[self._states <= State.CENSORED].sum():
            return len(numbers) >= max(2, len(words))
        return len(numbers) >= 5 * len(words)


def encode(texts: pa.Array | pa.ChunkedArray) -> pa.DictionaryArray:
    """Texts as their distinct values, null included, and a code for each row."""
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return pc.dictionary_encode(whole, null_encoding="encode")


def encode_series(series: pd.Series[Any]) -> pa.DictionaryArray:
    """Like `encode`, for values that pandas has already typed."""
    if series.dtype.kind in "iuf" and not isinstance(series.dtype, pd.SparseDtype):
        return encode(pa.array(series, from_pandas=True).cast(pa.string()))
    present = series.notna().to_numpy()
    texts = [str(value) if known else None for value, known in zip(series, present, strict=True)]
    return encode(pa.array(texts, pa.string()))


def _parse(texts: pa.Array, decimal: DecimalMark) -> tuple[NDArray[np.float64], NDArray[np.int8]]:
    numbers = np.full(len(texts), np.nan)
    states = np.full(len(texts), State.NUMERIC, dtype=np.int8)
    if decimal == ".":
        in_bulk = pc.if_else(pc.match_substring_regex(texts, _BULK_NUMBER), texts, None)
        numbers[:] = in_bulk.cast(pa.float64()).to_numpy(zero_copy_only=False)
    rest = np.flatnonzero(np.isnan(numbers))
    for code, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
        cell = parse_cell(text, decimal)
        states[code] = cell.state
        if cell.number is not None:
            numbers[code] = cell.number
    return numbers, states
