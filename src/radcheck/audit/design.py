"""The design of a study as its rules need it: outcome, follow-up, split, sites and subjects.

Each function raises `CannotAssess`, with what to supply, if the study does not say.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from radcheck.audit import names
from radcheck.audit.association import Contrast
from radcheck.audit.endpoints import Coding, FollowUp, levels_named, read_coding
from radcheck.audit.phrases import level_names
from radcheck.audit.rule import CannotAssess
from radcheck.audit.study import Study, once
from radcheck.audit.subjects import Subjects, find_subjects
from radcheck.audit.variables import Kind, Variable
from radcheck.errors import InputError
from radcheck.reference.arrays import Flags, Floats, Integers
from radcheck.reference.study_design import intraclass_correlation

MOST_NUMBERED_CLASSES = 10
_HELD_OUT = re.compile(r"test|val|hold|held|ext|eval", re.IGNORECASE)
_MOST_CLASSES, _SMALLEST_GROUP = 30, 10
# Each group keeps a flag for every row.
_MOST_GROUP_ROWS = 50_000_000
_MOST_COMPARED = 40


@dataclass(frozen=True, eq=False)
class Group:
    """Some rows that a rule sets against the rest."""

    variable: Variable
    description: str
    """As in "malignant is 'false'"."""
    contrast: Contrast


def has_classes(variable: Variable) -> bool:
    numbered = variable.kind is Kind.NUMBER and len(variable.counts) <= MOST_NUMBERED_CLASSES
    return numbered or variable.kind is Kind.CATEGORY


def groups_of(study: Study, variable: Variable) -> list[Group]:
    """Each class against the others, or the upper half of a scale against the lower."""
    if variable.kind is Kind.TEXT:
        return []
    if variable.is_ordered and len(variable.counts) > _MOST_CLASSES:
        high = Contrast(variable.numbers > variable.median, variable.codes >= 0)
        return [Group(variable, f"{variable.name} is above its median", high)]
    return _each_level(study, variable, 1)


def _each_level(study: Study, variable: Variable, smallest: int) -> list[Group]:
    """Largest first. Of two levels, only the rarer."""
    levels, known = variable.levels(), variable.codes >= 0
    most = max(_MOST_CLASSES, _MOST_GROUP_ROWS // len(known))
    chosen = np.argsort(-variable.counts, kind="stable")[:most].tolist()
    return [
        Group(
            variable,
            f"{variable.name} is {level_names(study, levels, [at], column=variable.column)}",
            Contrast(levels.codes == at, known),
        )
        for at in (chosen[1:] if len(chosen) <= 2 else chosen)
        if variable.counts[at] >= smallest
    ]


@once
def target(study: Study) -> Variable:
    """What the study predicts: the outcome, or else the event."""
    name = study.plan.target
    if name is None:
        raise CannotAssess("Name the outcome with --outcome, or with --time and --event.")
    return study.variable(name)


@once
def watched(study: Study) -> list[Variable]:
    """What matters when two groups of rows are compared: the features, and the outcome if known."""
    return study.features + ([target(study)] if study.plan.target else [])


@once
def outcome_groups(study: Study) -> list[Group]:
    """Classes need no coding: it does not matter here which of them is the event."""
    if not (groups := groups_of(study, target(study))):
        raise CannotAssess(f"{target(study).name} has no classes or numbers to compare.")
    return groups


@once
def site_groups(study: Study) -> list[Group]:
    if study.plan.site is None:
        raise CannotAssess("Name the column of sites, scanners or protocols with --site.")
    if not (groups := _each_level(study, study.variable(study.plan.site), _SMALLEST_GROUP)):
        raise CannotAssess(f"{study.plan.site} has no two sites, one with {_SMALLEST_GROUP} rows.")
    return groups


@once
def held_out(study: Study) -> Contrast:
    """The test rows against the training rows."""
    if study.test_rows:
        return Contrast(np.arange(study.table.rows) >= study.table.rows - study.test_rows)
    if study.plan.split is None:
        raise CannotAssess("Give the test set with --test FILE or --split COLUMN.")
    split = study.variable(study.plan.split)
    if not has_classes(split):
        raise InputError(f"{split.name} has too many values to be a split.")
    chosen = levels_named(split, study.plan.test_level) or [
        at for at, name in enumerate(split.labels) if _HELD_OUT.match(name)
    ]
    if not 0 < len(chosen) < len(split.counts):
        raise CannotAssess(f"Say which value of {split.name} is the test set with --test-level.")
    return Contrast(np.isin(split.codes, chosen), split.codes >= 0)


@once
def parts(study: Study) -> Integers:
    """0 for a training row, 1, 2, ... for each validation or test set, and -1 if unknown."""
    if not is_split(study):
        return np.zeros(study.table.rows, dtype=np.intp)
    test = held_out(study)
    which = study.variable(study.plan.split).codes if study.plan.split else np.zeros(1, dtype=int)
    return np.where(test.group, which + 1, test.others - 1.0).astype(np.intp)


def within_parts(study: Study, codes: Integers) -> Integers:
    """The codes made distinct between parts, where a match is the business of split-overlap."""
    part = parts(study) + 1
    return np.where(codes < 0, -1, codes * (part.max() + 1) + part)


def is_split(study: Study) -> bool:
    return bool(study.test_rows or study.plan.split)


@once
def subjects(study: Study) -> Subjects:
    if study.id is None:
        raise CannotAssess("Name the patient identifier with --id.")
    if study.id.identities.max() < 0:
        raise CannotAssess(f"{study.id.name} is empty.")
    return find_subjects(study.id, lambda codes: are_alike(study, codes))


def are_alike(study: Study, codes: Integers) -> bool:
    """Whether rows with one code look like one person: in most features, or in age."""
    age = own_age(study)
    same_age = age is not None and (resemblance(study, codes, [age]) or 0) >= 0.9
    return same_age or (resemblance(study, codes) or 0) >= 0.3


def resemblance(study: Study, codes: Integers, among: Sequence[Variable] = ()) -> float | None:
    """The median intraclass correlation of the features' ranks, in rows with the same code."""
    scales = [each for each in among or study.features if each.is_ordered and len(each.counts) > 2]
    found = []
    for each in scales[:: 1 + len(scales) // _MOST_COMPARED]:
        ranks = each.by_row(each.midranks)
        rows = (codes >= 0) & ~np.isnan(ranks)
        try:
            found.append(intraclass_correlation(ranks[rows], codes[rows]))
        except InputError:
            continue
    return float(np.clip(np.median(found), 0, 1)) if found else None


@once
def rows_per_subject(study: Study) -> float:
    """How far repeated rows inflate the evidence of a test, if they are all alike."""
    if study.id is None or study.id.identities.max() < 0:
        return 1.0
    return float(subjects(study).sizes.mean())


def is_beyond_chance(study: Study, log_chance: float, tests: int) -> bool:
    return log_chance / rows_per_subject(study) < study.threshold(tests)


@once
def event_coding(study: Study) -> Coding:
    plan = study.plan
    name = plan.event or (plan.outcome if plan.time else None)
    if name is None:
        raise CannotAssess("Name the follow-up with --time and --event.")
    return read_coding(study.variable(name), plan.event_level, plan.censored_level)


@once
def outcome_coding(study: Study) -> Coding:
    plan, outcome = study.plan, target(study)
    if plan.event is not None and study.variable(plan.event) is not outcome:
        return read_coding(outcome, (), ())
    return read_coding(outcome, plan.event_level, plan.censored_level)


def elapsed(study: Study, name: str) -> Floats:
    """A column on the clock of follow-up: as it is, or for dates the days since `origin`."""
    variable = study.variable(name)
    if variable.kind is Kind.NUMBER or not variable.known:
        return variable.numbers
    study.days_are_clear(name)
    if variable.kind is not Kind.DATE:
        raise CannotAssess(f"{variable.name} holds neither numbers nor dates.")
    if study.plan.origin is None:
        raise CannotAssess(f"{variable.name} holds dates. Name the date of time 0 with --origin.")
    study.days_are_clear(study.plan.origin)
    origin = study.variable(study.plan.origin)
    if origin.kind is not Kind.DATE:
        raise CannotAssess(f"{origin.name} holds no dates, so cannot be the origin.")
    return variable.numbers - origin.numbers


@once
def times(study: Study) -> Floats:
    """Each row's follow-up: the first of the time columns that has a value."""
    if not study.plan.time:
        raise CannotAssess("Name the follow-up with --time and --event.")
    time = np.full(study.table.rows, np.nan)
    for name in study.plan.time:
        time = np.where(np.isnan(time), elapsed(study, name), time)
    return time


def time_names(study: Study) -> list[str]:
    return [study.table[name].name for name in study.plan.time]


def lacks_censored_times(time: Floats, censored: Flags) -> bool:
    return bool(censored.sum() >= 3 and (~(time[censored] > 0)).mean() > 0.9)


@once
def follow_up(study: Study) -> FollowUp:
    time, cause = times(study), event_coding(study).cause_by_row()
    if lacks_censored_times(time, cause == 0):
        raise CannotAssess("The censored have no time. Give their last contact as a second --time.")
    if study.plan.competing:
        other = read_coding(study.variable(study.plan.competing), (), ()).cause_by_row()
        cause = np.where((cause == 0) & (other == 1), 2, cause)
    rows = np.flatnonzero((time >= 0) & (cause >= 0))
    if not (cause[rows] == 1).any():
        raise CannotAssess("No row has both the event and a time.")
    return FollowUp(rows, time[rows], cause[rows])


def horizon_of(study: Study, seen: FollowUp) -> float:
    """The stated horizon, or else the time by which nine in ten of the events had happened."""
    usual = float(np.quantile(seen.time[seen.event], 0.9, method="higher"))
    return min(study.plan.horizon or usual, float(seen.time.max()))


@once
def named_as_follow_up(study: Study) -> list[Variable]:
    return [v for v in study.features if v.is_continuous and v.name in names.FOLLOW_UP]


@once
def own_age(study: Study) -> Variable | None:
    # A median near zero is a standardised age or the number of an age band.
    ages = [
        variable
        for name, variable in study.variables.items()
        if names.names_own_age(name) and variable.kind is Kind.NUMBER and variable.known
        if 5 < variable.median < 110
    ]
    return min(ages, key=lambda each: (-each.known, len(each.name)), default=None)
