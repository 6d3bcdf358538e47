"""Which scores a script reports: those that it prints, plots or saves."""

from __future__ import annotations

from collections.abc import Iterable

from radcheck.trace.record.influences import NONE, Choice, Influences, Score, only
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import CONTAINERS, Origin, Seen

_DEEPEST = 3


def show(run: Run, *values: Seen) -> None:
    for each in NONE.union(*(_told(run, value) for value in values)):
        if isinstance(each, Score | Choice):
            each.is_shown = True


def text_of(run: Run, values: Iterable[Seen]) -> Origin | None:
    said = NONE.union(*(_told(run, each) for each in values))
    return Origin(said) if said else None


def _told(run: Run, seen: Seen, depth: int = _DEEPEST) -> Influences:
    """The best of several scores depends on them all, but it tells the reader only one."""
    told = seen.known.everything if seen.origin else NONE
    if told and not isinstance(seen.value, str):
        for choice in (each for each in only(Choice, told) if not each.is_only_a_value):
            told = told.difference(only(Score, told & choice.among)[1:])
    if depth and (seen.parts is not None or isinstance(seen.value, CONTAINERS)):
        return told.union(*(_told(run, each, depth - 1) for each in run.tags.elements(seen)))
    return told
