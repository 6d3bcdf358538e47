"""Find the categories that explain why a column is empty."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from radcheck.audit.phrases import names_people
from radcheck.audit.rule import Study
from radcheck.records import Column, State
from radcheck.records.column import Levels

_MOST_LEVELS = 12
# The share of a level's rows that must be absent, the share of the absent rows that such levels
# must hold, and the false-alarm rate for the table. An explicit "not applicable" needs less proof
# than a blank, which may just be lost.
_PROOF = {State.NOT_APPLICABLE: (0.9, 0.8, 0.05), State.MISSING: (1.0, 0.85, 0.001)}
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Structure:
    """`columns` are absent in the same rows, and those are the rows of some levels of `driver`."""

    columns: list[Column]
    state: State
    absent: NDArray[np.bool_]
    driver: Column
    levels: Levels
    absent_by_level: NDArray[np.intp]
    explaining: NDArray[np.bool_]


def find_structure(study: Study, columns: Sequence[Column]) -> Iterator[Structure]:
    patterns: dict[tuple[State, bytes], tuple[NDArray[np.bool_], list[Column]]] = {}
    for column in columns:
        state = State.NOT_APPLICABLE if column.has(State.NOT_APPLICABLE) else State.MISSING
        if column.has(state) and not (absent := column.states == state).all():
            key = (state, np.packbits(absent).tobytes())
            patterns.setdefault(key, (absent, []))[1].append(column)
    if not patterns:
        return
    drivers = [
        (column, levels)
        for column in sorted(study.table, key=lambda column: column.name)
        if column is not study.id and not names_people(column.name)
        if (levels := column.levels(_MOST_LEVELS)) and levels.names[1:]
    ]
    if not drivers:
        return

    starts = np.cumsum([0] + [len(levels.names) for _, levels in drivers])
    sizes = np.concatenate([levels.counts for _, levels in drivers])
    counts = _cross_tabulate([absent for absent, _ in patterns.values()], drivers, starts)
    tries = Counter(state for state, _ in patterns)
    for ((state, _), (absent, alike)), by_level in zip(patterns.items(), counts, strict=True):
        purity, coverage, false_alarms = _PROOF[state]
        chance_allowed = math.log(false_alarms / (tries[state] * len(drivers)))
        explaining = by_level >= purity * sizes
        covered = np.add.reduceat(by_level * explaining, starts[:-1])
        candidates = []
        for at in np.flatnonzero(covered >= coverage * absent.sum()):
            (driver, levels), own = drivers[at], slice(starts[at], starts[at + 1])
            found = Structure(alike, state, absent, driver, levels, by_level[own], explaining[own])
            # A field that is itself "not applicable" in these rows is a fellow, not the reason.
            if driver not in alike and not found.explaining.all():
                candidates.append((_log_chance(found), at, found))
        if candidates and (best := min(candidates))[0] < chance_allowed:
            yield best[2]


def _cross_tabulate(
    patterns: list[NDArray[np.bool_]],
    drivers: list[tuple[Column, Levels]],
    starts: NDArray[np.intp],
) -> NDArray[np.intp]:
    """Absent rows for every pattern and every level, as one matrix product."""
    counts = np.zeros((len(patterns), starts[-1]), dtype=np.intp)
    step = max(1, _CELLS_AT_ONCE // max(len(patterns), starts[-1]))
    for start in range(0, len(patterns[0]), step):
        rows = slice(start, start + step)
        absent = np.array([pattern[rows] for pattern in patterns], dtype=np.float32)
        members = [lv.codes[rows] == np.arange(len(lv.names))[:, None] for _, lv in drivers]
        counts += (absent @ np.concatenate(members, dtype=np.float32).T).astype(np.intp)
    return counts


def _log_chance(found: Structure) -> float:
    """A bound on the chance that randomly placed gaps fit some set of levels this well."""
    rows, absent = len(found.absent), int(found.absent.sum())
    members = int(found.levels.counts[found.explaining].sum())
    both = int(found.absent_by_level[found.explaining].sum())
    overlap = _log_choose(members, both) + _log_choose(absent, both) - _log_choose(rows, both)
    return overlap + len(found.levels.names) * math.log(2)


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
