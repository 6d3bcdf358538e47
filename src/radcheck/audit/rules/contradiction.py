from collections.abc import Iterator

import numpy as np

from radcheck.audit import design, names
from radcheck.audit.conditions import Condition
from radcheck.audit.expectations import conflicts
from radcheck.audit.rule import Rule, Sighting
from radcheck.audit.study import Linked, Study
from radcheck.audit.tally import in_rows
from radcheck.audit.variables import Kind, variable_of
from radcheck.findings import Severity


def look(study: Study) -> Iterator[Sighting]:
    stated = set()
    for check in study.plan.checks:
        required = Condition(study, check.require)
        when = Condition(study, check.when) if check.when else None
        broken = (required.truth == 0) & (when.truth == 1 if when else True)
        columns = required.columns + (when.columns if when else [])
        stated.add(frozenset(columns))
        claim = check.name or check.require + (f" when {check.when}" if when else "")
        yield from in_rows(columns, broken, f"{{rows}} fail the check: {claim}.", Severity.ERROR)
    for conflict in conflicts(study):
        columns = [each.name for each in conflict.columns]
        if frozenset(columns) not in stated:
            yield from in_rows(columns, conflict.rows, f"In {{rows}}, {conflict.claim}.")
    yield from _within_subjects(study)
    for link in study.linked:
        yield from _against(study, link)
    for column in study.table:
        study.days_are_clear(column.name)


def _within_subjects(study: Study) -> Iterator[Sighting]:
    fixed = [v for v in study.features if v.name in names.SEX or v.name in names.BIRTH]
    if study.id is None or not fixed:
        return
    who = study.id.identities
    for each in fixed:
        known = (who >= 0) & (each.codes >= 0)
        some_value = np.zeros(who.max() + 2, dtype=int)
        some_value[who[known]] = each.codes[known]
        torn = np.isin(who, who[known & (each.codes != some_value[who])])
        message = f"In {{rows}}, one patient has more than one {each.name}."
        yield from in_rows([each.name], torn, message)


def _against(study: Study, link: Linked) -> Iterator[Sighting]:
    """A follow-up table may know of events and contacts that the main one does not."""
    theirs = {column.name.casefold(): column for column in link.table}
    source = link.table.file or "the joined table"
    had_event = np.zeros(study.table.rows, dtype=bool)
    if study.plan.event and (other := theirs.get(study.plan.event.casefold())):
        own = design.event_coding(study)
        cause, there = own.cause_by_row(), variable_of(other)
        events = {own.variable.levels().names[at].casefold() for at in own.events or ()}
        ended = there.rows_at(
            np.array([n.casefold() in events for n in there.levels().names], bool)
        )
        had_event = cause > 0
        yield from in_rows(
            [own.variable.name],
            (cause == 0) & (link.own_codes >= 0) & np.isin(link.own_codes, link.codes[ended]),
            f"In {{rows}}, {own.variable.name} says censored, but {source} records the event.",
            Severity.ERROR,
        )
    for name in design.time_names(study):
        if (other := theirs.get(name.casefold())) and study.variables[name].kind is Kind.NUMBER:
            latest = np.full(max(link.codes.max(), link.own_codes.max()) + 2, -np.inf)
            np.fmax.at(latest, link.codes[link.codes >= 0], other.numbers[link.codes >= 0])
            stale = (latest[link.own_codes] > study.variables[name].numbers) & ~had_event
            message = f"In {{rows}}, {source} has a later {name}."
            yield from in_rows([name], stale, message, Severity.ERROR)


RULE = Rule(
    id="contradiction",
    severity=Severity.WARNING,
    finds="Fields of one patient that cannot both be right.",
    consequence=(
        "At least one of them is wrong, so the result depends on which the analysis happens to "
        "read. Errors that can be seen are usually a small part of those there are."
    ),
    fix=(
        "Settle each against the source records. State what must hold under [[checks]] in the "
        "study file, so that it is enforced from then on."
    ),
    look=look,
    method=(
        "The study file's checks are errors, as is an event or a later contact that only a joined "
        "table has. From names it also expects dates in order, a flag to agree with its date, "
        "TNM to agree with the stage, and no pack-years for a never-smoker. These are warnings, "
        "and are dropped if over 15% of rows break them."
    ),
    example="""
        data["age_when_quit"] = data["age"] - rng.integers(1, 20, len(data))
        data.loc[0, "age_when_quit"] = data.loc[0, "age"] + 3
    """,
    repair='data.loc[0, "age_when_quit"] = None',
)
