"""How closely one column gives the outcome away."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from radcheck.audit import design, names
from radcheck.audit.association import log_tail, share_difference
from radcheck.audit.design import Group
from radcheck.audit.phrases import level_names
from radcheck.audit.study import Study, once
from radcheck.audit.variables import Kind, Variable

SUSPICIOUS, RESTATES = 0.95, 0.995
_FEW_CODES = 12


@dataclass(frozen=True)
class Proxy:
    accuracy: float
    """The AUC of the column alone, or the mean of its sensitivity and specificity."""
    log_chance: float
    rows: int
    evidence: str


def proxy_for(study: Study, variable: Variable, group: Group) -> Proxy | None:
    if variable.kind is Kind.TEXT:
        return None
    found = None
    if variable.kind is Kind.CATEGORY or len(variable.counts) <= _FEW_CODES:
        found = _by_levels(study, variable, group)
    if (
        variable.is_ordered
        and len(variable.counts) > 2
        and not (found and found.accuracy >= SUSPICIOUS)
    ):
        ranks = group.contrast.ranks(variable)
        if (auc := max(ranks.auc, 1 - ranks.auc)) >= SUSPICIOUS:
            evidence = (
                f"{variable.name} alone has an AUC of {auc:.3f} for where {group.description}"
            )
            return Proxy(auc, ranks.log_chance, variable.known, evidence)
    return found


def _by_levels(study: Study, variable: Variable, group: Group) -> Proxy | None:
    inside, counts = group.contrast.tally(variable)
    size, rows = int(inside.sum()), int(counts.sum())
    if not 0 < size < rows:
        return None
    pointing = inside * rows > counts * size
    both, marked = int(inside[pointing].sum()), int(counts[pointing].sum())
    accuracy = (both / size + 1 - (marked - both) / (rows - size)) / 2
    # Any set of levels could have been the one.
    chance = log_tail(both, marked, size, rows) + int(np.count_nonzero(counts)) * math.log(2)
    if accuracy >= SUSPICIOUS and both >= marked / 2:
        evidence = f"{variable.name} tells where {group.description}, "
        return Proxy(
            accuracy,
            chance,
            rows,
            f"{evidence}with {size + marked - 2 * both} of {rows} rows wrong",
        )
    # A level may imply either side, if that side is not most of the rows already.
    for hits, side, word in ((inside, size, ""), (counts - inside, rows - size, "no ")):
        pure = np.flatnonzero((hits >= 0.98 * counts) & (hits >= max(5, 0.1 * side)))
        if len(pure) and side <= 0.7 * rows and (not word or len(group.variable.counts) == 2):
            level = int(pure[counts[pure].argmax()])
            chance = log_tail(int(hits[level]), int(counts[level]), side, rows)
            name = level_names(study, variable.levels(), [level], column=variable.column)
            evidence = (
                f"in {inside[level]} of the {counts[level]} rows where {variable.name} is {name}, "
                f"{group.description}"
            )
            # A small level is often pure by nature, so this needs far more than significance.
            chance += math.log(len(counts)) + math.log(1000)
            return Proxy(min(accuracy, SUSPICIOUS), chance, int(counts[level]), evidence)
    return None


@once
def dates_the_outcome(study: Study) -> dict[Variable, Proxy]:
    """Dates and times that are filled for one class of the outcome, as a date of death is."""
    found = {}
    gapped = [
        each for each in study.predictors if each.is_ordered and each.known < len(each.column)
    ]
    timed = [each for each in gapped if each.kind is Kind.DATE or each.name in names.DURATION]
    groups = design.groups_of(study, design.target(study)) if timed else []
    for each in timed:
        filled = each.codes >= 0
        for group in groups:
            sides = (group.contrast.group, group.contrast.others)
            inside, outside = (int((filled & side).sum()) for side in sides)
            size, rest = (int(side.sum()) for side in sides)
            if size and rest and (gap := abs(inside / size - outside / rest)) >= 0.9:
                chance, _ = share_difference(inside, inside + outside, size, size + rest)
                evidence = (
                    f"{each.name} is filled in {inside} of {size} rows where {group.description}, "
                    f"and in {outside} of {rest} others"
                )
                found[each] = Proxy((1 + gap) / 2, chance, each.known, evidence)
    return found


@once
def give_the_event_away(study: Study) -> set[Variable]:
    """Columns that no survival model can hold: other outcomes, and restatements of this one."""
    groups = design.groups_of(study, design.event_coding(study).variable)
    later = {v for v in study.predictors if v.name in names.FOLLOW_UP or v.name in names.OUTCOME}
    return (
        set()
        if study.plan.predictors
        else later
        | set(dates_the_outcome(study))
        | {
            each
            for each in study.predictors
            if any((p := proxy_for(study, each, g)) and p.log_chance < -10 for g in groups)
        }
    )
