"""Wording that rules share, including what may be quoted from a patient's record."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from radcheck.audit.rule import Study
from radcheck.records import State, parse_cell
from radcheck.records.cells import is_excuse
from radcheck.records.column import Levels

YES_OR_NO = frozenset(["yes", "no", "y", "n", "true", "false"])

_MOST_LISTED = 8
_SHARED_BY = 3
_LONGEST_QUOTE = 40
_LIKE_A_CODE = re.compile(r"[a-z\d_<>=≤≥+.,%*#?/-]+")
_LIKE_AN_IDENTIFIER = re.compile(r"\d{5}|\d{3}[- ]\d{3}|@|\d+[-/.]\w+[-/.]\d+")
_NAMES_PEOPLE = {"id", "mrn", "name", "surname", "initials", "patient", "subject", "participant"}


def may_quote(study: Study, text: str, rows: NDArray[np.bool_], *, among_numbers: bool) -> bool:
    """Whether the text in `rows` is a code, and not something that could identify a patient."""
    if len(text) > _LONGEST_QUOTE or _LIKE_AN_IDENTIFIER.search(text):
        return False
    if is_excuse(text) or text.casefold() in YES_OR_NO or parse_cell(text).state != State.SENTINEL:
        return True
    if among_numbers and _LIKE_A_CODE.fullmatch(text):
        return True
    patients = rows.sum() if study.id is None else len(np.unique(study.id.identities[rows]))
    return bool(patients >= _SHARED_BY)


def names_people(column_name: str) -> bool:
    words = set(words_of(column_name))
    return bool(words & _NAMES_PEOPLE) and words <= _NAMES_PEOPLE | {"first", "last", "full", "pt"}


def level_names(study: Study, levels: Levels, chosen: Iterable[int], last: str = "and") -> str:
    """The chosen levels as a phrase, quoting only those that are safe to show."""
    names = {at: levels.names[at] for at in chosen}
    shown = [
        f"'{name}'"
        for at, name in names.items()
        if may_quote(study, name, levels.codes == at, among_numbers=False)
    ]
    hidden = len(names) - len(shown)
    return listed([*shown, f"{counted(hidden, 'level')} not shown"] if hidden else shown, last)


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
