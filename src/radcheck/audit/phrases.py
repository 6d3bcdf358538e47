"""Wording that rules share, including what may be quoted from a patient's record."""

import re
from collections.abc import Iterable

from radcheck.records import State, parse_cell
from radcheck.records.cells import is_excuse

_MOST_LISTED = 8
_SHARED_BY = 3
_LONGEST_QUOTE = 40
_LIKE_A_CODE = re.compile(r"[a-z\d_<>=≤≥+.,%*#?/-]+|\d+([.,]\d+)? ?[A-Za-z/%]{1,6}")
_LIKE_AN_IDENTIFIER = re.compile(r"\d{5}|@|\d+[-/.]\w+[-/.]\d+")


def may_quote(text: str, rows: int) -> bool:
    """Whether a cell is a code, and not free text that could identify someone."""
    text = text.strip()
    if len(text) > _LONGEST_QUOTE or _LIKE_AN_IDENTIFIER.search(text):
        return False
    if rows >= _SHARED_BY or is_excuse(text) or _LIKE_A_CODE.fullmatch(text):
        return True
    return parse_cell(text).state is not State.SENTINEL


def quote(text: str, rows: int) -> str:
    return f"'{text.strip()}'" if may_quote(text, rows) else "other text"


def listed(items: Iterable[str], last: str = "and") -> str:
    """ "a, b and c", cut short when long."""
    items = list(items)
    if len(items) > _MOST_LISTED:
        items = [*items[: _MOST_LISTED - 1], f"{len(items) - _MOST_LISTED + 1} more"]
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def words_of(name: str) -> list[str]:
    """The words of a column's name, however they are joined."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).casefold())
