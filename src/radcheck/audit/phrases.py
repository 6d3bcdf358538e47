"""Wording that rules share, including what may be quoted from a patient's record."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from radcheck.audit.association import Contrast, Difference
from radcheck.audit.names import names_people, words_of
from radcheck.audit.study import Study
from radcheck.audit.variables import NO, YES, Kind, Variable
from radcheck.errors import listed
from radcheck.records import Column, State, parse_cell
from radcheck.records.cells import is_excuse
from radcheck.records.column import Levels

YES_OR_NO = (YES | NO) - {"t", "f"}

_SHARED_BY = 3
_LONGEST_QUOTE = 40
# A note made of nothing but these says why there is no value, and not whose it is.
_STOCK_WORD = re.compile(
    "not?|none|never|still|before|after|during|in|at|to|on|of|too|age|years|died|death|dead|alive"
    "|discharged?|transferred|surgery|hospital|lost|follow|up|sample|insufficient|ha?emoly[sz]ed"
    "|clotted|failed|error|invalid|high|low|normal|negative|positive|trace|undetectable|detected"
    r"|other|see|notes?|cancelled|withdrew|ongoing|inf|m|f|male|female|\d\d?"
)
_LIKE_AN_IDENTIFIER = re.compile(r"\d{5}|\d{3}[- ]\d{3}|@|\d+[-/.]\w+[-/.]\d+|\d+ \d+ \d+")


def could_identify(text: str) -> bool:
    """Whether it looks like a date, a record number, an address or a note."""
    return len(text) > 3 * _LONGEST_QUOTE or bool(_LIKE_AN_IDENTIFIER.search(text))


def may_quote(study: Study, text: str, rows: NDArray[np.bool_]) -> bool:
    """Whether the text in `rows` is a code, and not something that could identify a patient."""
    if not text or len(text) > _LONGEST_QUOTE or could_identify(text):
        return False
    if is_excuse(text) or text.casefold() in YES_OR_NO or parse_cell(text).state != State.SENTINEL:
        return True
    if all(map(_STOCK_WORD.fullmatch, words_of(text))):
        return True
    return is_shared(study, rows)


def is_shared(study: Study, rows: NDArray[np.bool_]) -> bool:
    if study.id is None:
        return bool(rows.sum() >= _SHARED_BY)
    patients = study.id.identities[rows]
    return any(len(set(some.tolist())) >= _SHARED_BY for some in (patients[:100], patients))


def level_names(
    study: Study, levels: Levels, chosen: Iterable[int], last: str = "and", *, column: Column
) -> str:
    """The chosen levels as a phrase, quoting only those that are safe to show."""
    names = {at: levels.names[at] for at in chosen}
    private = column.name in study.identifiers or names_people(column.name)
    shown = [
        f"'{name}'"
        for at, name in names.items()
        if not private and may_quote(study, name, levels.codes == at)
    ]
    hidden = len(names) - len(shown)
    return listed([*shown, f"{counted(hidden, 'level')} not shown"] if hidden else shown, last)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def verb(count: int, singular: str, plural: str) -> str:
    return singular if count == 1 else plural


def described(study: Study, difference: Difference, contrast: Contrast) -> str:
    """A difference in figures, the group's first: "age (median 70 against 61)"."""
    variable = difference.variable
    if difference.level is not None:
        inside, counts = contrast.tally(variable)
        shares = (each[difference.level] / each.sum() for each in (inside, counts - inside))
        level = "one value"
        if variable.kind is not Kind.DATE:
            level = level_names(
                study, variable.levels(), [difference.level], column=variable.column
            )
        return f"{variable.name} ({level} in {' against '.join(f'{s:.0%}' for s in shares)})"
    if difference.of_spread:
        return f"{variable.name} ({'more' if difference.effect > 0 else 'less'} spread out)"
    if variable.kind is Kind.DATE:
        return f"{variable.name} ({'later' if difference.effect > 0 else 'earlier'})"
    medians = (np.nanmedian(variable.numbers[rows]) for rows in (contrast.group, contrast.others))
    return f"{variable.name} (median {' against '.join(map(figure, medians))})"


def lacking(variable: Variable) -> str:
    return "empty or a bound" if variable.column.has(State.CENSORED) else "empty"


def figure(value: float) -> str:
    """Three significant digits, without an exponent at everyday sizes."""
    return f"{float(f'{value:.3g}'):g}"
