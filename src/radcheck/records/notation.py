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


def decimal_marks(columns: Mapping[str, pa.Array]) -> dict[str, DecimalMark]:
    """Each column's decimal mark, from its distinct texts.

    A column's own cells decide where they can. `1,234` reads either way, so it follows the
    rest of the table, and is refused if the table gives no sign.
    """
    with_commas = {
        name: _lean_to_comma(texts)
        for name, texts in columns.items()
        if pc.any(pc.match_substring(texts, ",")).as_py()
    }
    if not with_commas:
        return dict.fromkeys(columns, ".")
    leans = {name: with_commas.get(name) or _lean_to_comma(columns[name]) for name in columns}
    table_lean = sum(leans.values())
    for name in with_commas:
        if leans[name] == table_lean == 0:
            _refuse_if_ambiguous(name, columns[name])
    return {name: "," if (lean or table_lean) > 0 else "." for name, lean in leans.items()}


def _spells_number(texts: pa.Array, mark: DecimalMark) -> pa.Array:
    return pc.match_substring_regex(texts, rf"^[<>=≤≥\s]*{_PATTERNS[mark]}\s*$")


def _lean_to_comma(texts: pa.Array) -> int:
    """+1 if more texts are numbers with a decimal comma than with a point, -1 if fewer."""
    comma: int = _spells_number(texts, ",").true_count
    point: int = _spells_number(texts, ".").true_count
    return (comma > point) - (comma < point)


def _refuse_if_ambiguous(name: str, texts: pa.Array) -> None:
    either_way = texts.filter(pc.and_(_spells_number(texts, ","), pc.match_substring(texts, ",")))
    if len(either_way):
        raise InputError(
            f"Column {name!r} holds {either_way[0].as_py()!r}, where the comma could mark "
            "decimals or thousands. Say which with --decimal , or --decimal ."
        )
