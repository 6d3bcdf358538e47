"""How numbers are spelled: the decimal mark and the grouping of thousands."""

import math
import re
from collections.abc import Mapping
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from radcheck.errors import InputError

DecimalMark = Literal[".", ","]

_SPACES = " \u00a0\u202f'"
_GROUPING: dict[DecimalMark, str] = {".": "," + _SPACES, ",": "." + _SPACES}
_PATTERNS = {
    mark: rf"[-+−]?(([1-9][0-9]{{0,2}}([{grouping}][0-9]{{3}})+|[0-9]+)([{mark}][0-9]*)?"
    rf"|[{mark}][0-9]+)([eE][-+]?[0-9]+)?"
    for mark, grouping in _GROUPING.items()
}
_COMMA_IN_A_NUMBER = r"^[^\pL(\[{]*,[^\pL]*([eE][-+]?[0-9]+)?\s*$"
_NUMBER = {mark: re.compile(pattern) for mark, pattern in _PATTERNS.items()}
_TO_PYTHON = {
    mark: str.maketrans(f"{mark}−", ".-", grouping) for mark, grouping in _GROUPING.items()
}


def parse_number(text: str, decimal: DecimalMark) -> float:
    """The number that `text` spells, or NaN."""
    text = text.strip()
    if not _NUMBER[decimal].fullmatch(text):
        return math.nan
    return float(text.translate(_TO_PYTHON[decimal]))


def decimal_marks(
    columns: Mapping[str, pa.Array], declared: DecimalMark | None = None
) -> dict[str, DecimalMark]:
    """Each column's decimal mark, from its distinct texts.

    A column's own cells decide where they can, and `declared` decides the rest. Without it,
    `1,234` follows the other columns if they agree. `1.234` beside decimal commas is refused:
    reading it as thousands on another column's evidence could be wrong by a factor of 1000.
    """
    commas_in_numbers = (
        holds(texts, ",") and pc.match_substring_regex(texts, _COMMA_IN_A_NUMBER).true_count
        for texts in columns.values()
    )
    if declared != "," and not any(commas_in_numbers):
        return dict.fromkeys(columns, ".")
    leans = {name: _lean_to_comma(texts) for name, texts in columns.items()}
    commas, points = 1 in leans.values(), -1 in leans.values()
    marks: dict[str, DecimalMark] = {}
    for name, texts in columns.items():
        marks[name] = "," if leans[name] > 0 else "."
        if leans[name] == 0 and (example := _reads_either_way(texts)):
            unsettled = commas == points if "," in example else commas
            if unsettled and not declared:
                raise InputError(
                    f"Column {name!r} holds {example!r}, whose mark could set off decimals or "
                    "thousands. Give the decimal mark: --decimal , or --decimal . "
                    "(in Python, decimal=)."
                )
            marks[name] = declared or ("," if commas else ".")
    return marks


def holds(texts: pa.Array, mark: str) -> bool:
    """Whether any text may hold `mark`. One scan of the bytes is far quicker than one a text."""
    data = texts.buffers()[2]
    return data is not None and mark.encode() in data.to_pybytes()


def _spells_number(texts: pa.Array, mark: DecimalMark) -> pa.Array:
    return pc.match_substring_regex(texts, rf"^[<>=≤≥\s]*{_PATTERNS[mark]}\s*$")


def _lean_to_comma(texts: pa.Array) -> int:
    """+1 if more texts are numbers with a decimal comma than with a point, -1 if fewer."""
    comma: int = _spells_number(texts, ",").true_count
    point: int = _spells_number(texts, ".").true_count
    return (comma > point) - (comma < point)


def _reads_either_way(texts: pa.Array) -> str | None:
    marked = texts.filter(pc.match_substring_regex(texts, "[.,]"))
    both = marked.filter(pc.and_(_spells_number(marked, ","), _spells_number(marked, ".")))
    return str(both[0].as_py()) if len(both) else None
