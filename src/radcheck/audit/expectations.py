"""What must hold between columns, going by their names. Each yields the rows where it does not."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from radcheck.audit import design, names
from radcheck.audit.endpoints import read_coding
from radcheck.audit.names import Words, words_of
from radcheck.audit.rule import CannotAssess
from radcheck.audit.study import Study
from radcheck.audit.variables import Kind, Variable
from radcheck.reference.arrays import Flags

# If many rows break an expectation, it is the names that were misread.
_MOST_EXCEPTIONS = 0.15
_NO_MORE_THAN = (
    ("diastolic", "systolic"),
    ("dbp", "sbp"),
    ("min", "max"),
    ("minimum", "maximum"),
    ("positive", "examined"),
    ("positive", "total"),
    ("positive", "removed"),
)
_NO_LATER_THAN = (
    ("start", "end"),
    ("start", "stop"),
    ("started", "ended"),
    ("onset", "end"),
    ("first", "last"),
    ("admission", "discharge"),
    ("admit", "discharge"),
    *(("diagnosis", later) for later in ("recurrence", "relapse", "progression")),
    *(("surgery", later) for later in ("discharge", "recurrence", "relapse")),
    *((first, "discharge") for first in ("operation", "procedure")),
)
_PAST_AGE = Words(r"age.*(quit|start|stop|began|onset|menarche|first)\w*|(quit|onset) age")
_CLERICAL = Words(r"form|entry|entered|updated?|created?|export\w*|report\w*|autopsy|complet\w+")
_NEW_EVENT = Words(r"recur\w*|relapse|progress\w*|metasta\w*|surgery|diagnos\w*")
_GROUP_STAGE = Words(
    r"(overall|group|ajcc|tumou?r|clinical|pathologic) ?(stage|staging)|^stage$", unless="[tnm]"
)
_NODES, _METASTASIS = (Words(rf"[cp]?{letter} ?stage|stage {letter}|p{letter}$") for letter in "nm")
_TIME_WORDS = {"t", "time", "date", "days", "day", "months", "years", "to", "of", "dt"}
_FLAG_WORDS = {"status", "flag", "event", "indicator", "yn"}


@dataclass(frozen=True, eq=False)
class Conflict:
    columns: tuple[Variable, ...]
    rows: Flags
    claim: str
    """What is so in these rows."""


def conflicts(study: Study) -> Iterator[Conflict]:
    variables = [v for v in study.variables.values() if v.known and v.name not in names.PROVENANCE]
    for find in (_orders, _life_course, _flags_against_times, _stages, _habits):
        for conflict, judged in find(study, variables):
            if 0 < conflict.rows.sum() <= max(1, _MOST_EXCEPTIONS * judged.sum()) < judged.sum():
                yield conflict


Found = Iterator[tuple[Conflict, Flags]]


def _exceeds(first: Variable, second: Variable) -> tuple[Conflict, Flags]:
    a, b = first.numbers, second.numbers
    relation = "is after" if first.kind is Kind.DATE else "exceeds"
    conflict = Conflict((first, second), a > b, f"{first.name} {relation} {second.name}")
    return conflict, ~np.isnan(a + b)


def _orders(study: Study, variables: Sequence[Variable]) -> Found:
    """Pairs whose names differ in one word, such as `start_date` and `end_date`."""
    by_words = {words_of(each.name): each for each in variables if each.is_ordered}
    for words, first in by_words.items():
        timed = first.kind is Kind.DATE or not _TIME_WORDS.isdisjoint(words)
        for earlier, later in _NO_MORE_THAN + _NO_LATER_THAN * timed:
            if earlier in words and first.values[0] >= 0:
                second = by_words.get(tuple(later if w == earlier else w for w in words))
                if second is not None and second.kind is first.kind:
                    yield _exceeds(first, second)


def _life_course(study: Study, variables: Sequence[Variable]) -> Found:
    if age := design.own_age(study):
        for each in variables:
            if each.kind is Kind.NUMBER and "age" in words_of(each.name) and each.name in _PAST_AGE:
                conflict, judged = _exceeds(each, age)
                yield (
                    Conflict(conflict.columns, each.numbers >= age.numbers + 1, conflict.claim),
                    judged,
                )
    dates = [each for each in variables if each.kind is Kind.DATE and each.name not in _CLERICAL]
    for anchor in dates:
        for other in dates if anchor.name in names.BIRTH else ():
            yield _exceeds(anchor, other)
        for other in dates if anchor.name in names.DEATH else ():
            if other.name not in names.LAST_CONTACT or "alive" in words_of(other.name):
                yield _exceeds(other, anchor)
        for other in dates if anchor.name in names.LAST_CONTACT else ():
            if other.name in _NEW_EVENT:
                yield _exceeds(other, anchor)


def _flags_against_times(study: Study, variables: Sequence[Variable]) -> Found:
    """`relapse` and `relapse_date`: one is set where the other is filled."""
    gapped = [v for v in variables if v.is_ordered and v.known < len(v.column)]
    timed = [v for v in gapped if not _TIME_WORDS.isdisjoint(words_of(v.name))]
    flags = [each for each in variables if len(each.counts) == 2] if timed else []
    vital = Words(r"(vital|survival|os) status")
    for flag in flags:
        subject = set(words_of(flag.name)) - _FLAG_WORDS
        is_death = flag.name in vital or flag.name in names.DEATH
        for time in timed:
            same = set(words_of(time.name)) - _TIME_WORDS == subject
            if flag is not time and (same or (is_death and time.name in names.DEATH)):
                try:
                    cause = read_coding(flag, (), ()).cause_by_row()
                except CannotAssess:
                    continue
                filled = time.codes >= 0
                # An undated event of the study's own is a matter for invalid-follow-up.
                own = time.name in design.time_names(study)
                rows = ((cause == 0) & filled) | ((cause == 1) & ~filled & (not own))
                claim = f"{flag.name} and {time.name} disagree on whether it happened"
                yield Conflict((time, flag), rows, claim), (cause == 1) | filled


def _matches(variable: Variable, pattern: str) -> Flags:
    found = [bool(re.fullmatch(pattern, name, re.IGNORECASE)) for name in variable.levels().names]
    return variable.rows_at(np.array(found))


def _stages(study: Study, variables: Sequence[Variable]) -> Found:
    """In most cancers, stage I has no involved node and only stage IV has metastases."""
    few = [v for v in variables if 1 < len(v.counts) < 30 and v.kind is not Kind.TEXT]
    staging = [
        v
        for v in few
        if {"stage", "staging", "pn", "pm"} & set(words_of(v.name))
        or v.name.casefold().endswith("stage")
    ]
    for group in (each for each in staging if each.name in _GROUP_STAGE):
        for part in staging:
            if _basis(part) and _basis(group) and _basis(part) != _basis(group):
                continue
            for kind, stages, spread, claim in (
                (_NODES, "(i|1)", "[cpy]*n?[1-3][a-c]?", "stage I, but {} has involved nodes"),
                (_METASTASIS, "(i{1,3}|[1-3])", "[cpy]*m?1[a-c]?", "below stage IV, but {} is M1"),
            ):
                if part.name in kind:
                    early = _matches(group, rf"(sta[gd]e ?)?{stages}[abc]?\d?")
                    text = f"{group.name} is {claim.format(part.name)}"
                    yield Conflict((group, part), early & _matches(part, spread), text), early


def _basis(variable: Variable) -> str | None:
    return next((w[:4] for w in words_of(variable.name) if w.startswith(("clin", "path"))), None)


def _habits(study: Study, variables: Sequence[Variable]) -> Found:
    categories = [each for each in variables if each.kind is Kind.CATEGORY]
    for who, level, what, claim in (
        (Words(r"smok\w*"), r"never.*|non.?smok\w*", Words("pack ?years?"), "never smoked"),
        (names.SEX, "m|male", Words(r"pregnan\w*|parity|menopaus\w*", unless="partner"), "are men"),
    ):
        for each in (each for each in categories if each.name in who):
            group = _matches(each, level)
            for other in (v for v in variables if v.kind is not Kind.TEXT and v.name in what):
                some = other.numbers > 0 if other.is_ordered else _matches(other, "y|yes|true")
                text = f"by {each.name} the patients {claim}, yet {other.name} is set"
                yield Conflict((other, each), group & some, text), group
