from collections.abc import Iterator

import numpy as np

from radcheck.audit import design
from radcheck.audit.endpoints import Coding, FollowUp, read_coding
from radcheck.audit.modelling import fitting
from radcheck.audit.names import DEATH
from radcheck.audit.phrases import counted, figure, level_names
from radcheck.audit.rule import CannotAssess, Rule, Sighting
from radcheck.audit.study import Study
from radcheck.findings import Severity
from radcheck.reference.survival.incidence import aalen_johansen
from radcheck.reference.survival.risk_sets import RiskSets

_MATTERS = 0.01


def look(study: Study) -> Iterator[Sighting]:
    coding = design.event_coding(study)
    event, columns = coding.variable, [coding.variable.name]
    if len(coding.causes) < 2 and not study.plan.competing:
        return _ask_about_deaths(study, coding)
    time = design.times(study)
    if coding.events is not None:
        options = {"the event": design.follow_up(study)}
        columns += [study.table[study.plan.competing].name] if study.plan.competing else []
    else:
        # Whichever cause is meant, the others compete with it.
        codes, options = event.codes, {}
        rows = np.flatnonzero((time >= 0) & (codes >= 0))
        for level in coding.causes:
            cause = np.where(codes == level, 1, 2 * np.isin(codes, coding.causes))[rows]
            name = level_names(study, event.levels(), [level], column=event.column)
            options[f"cause {name}"] = FollowUp(rows, time[rows], cause)
    texts, largest, count = [], 0.0, 0
    for name, seen in options.items():
        if seen.event.any() and (seen.cause == 2).any():
            at = design.horizon_of(study, seen)
            naive, risk = _risks_by(study, seen, at)
            largest, count = max(largest, naive - risk), count or int((seen.cause == 2).sum())
            texts.append(
                f"For {name} by time {figure(at)}, 1 - KM gives {naive:.1%} where the cumulative "
                f"incidence is {risk:.1%}: {100 * abs(naive - risk):.1f} points too high."
            )
    if texts:
        message = (
            f"By {' and '.join(columns)}, another event ends {counted(count, 'row')}. "
            f"{' '.join(texts[:3])}"
        )
        yield Sighting(
            columns, count, message, severity=None if largest >= _MATTERS else Severity.NOTE
        )


def _risks_by(study: Study, seen: FollowUp, at: float) -> tuple[float, float]:
    """1 - KM, which is the cumulative incidence as if nothing competed, and the true one."""
    entry = None
    if study.plan.entry:
        entries = np.maximum(design.elapsed(study, study.plan.entry), 0)
        seen = seen.where(entries < design.times(study))
        entry = entries[seen.rows]
    with fitting("The cumulative incidence"):
        sets = RiskSets(seen.time, entry)
    events, others = sets.leaving(seen.event), sets.leaving(seen.cause == 2)
    naive, risk = (
        aalen_johansen(sets.at_risk(), events, competing)[1][sets.times <= at].max(initial=0)
        for competing in (0 * others, others)
    )
    return naive, risk


def _ask_about_deaths(study: Study, coding: Coding) -> None:
    censored = coding.cause_by_row() == 0
    for each in study.features if coding.variable.name not in DEATH else ():
        if len(each.counts) == 2 and each.name in DEATH:
            died = read_coding(each, (), ()).cause_by_row() == 1
            if count := int((censored & died).sum()):
                raise CannotAssess(
                    f"By {each.name}, {count} of the censored died. If that ended their "
                    "follow-up, name it with --competing."
                )


RULE = Rule(
    id="competing-events",
    severity=Severity.WARNING,
    finds="Other events, such as death from another cause, that rule out the one of interest.",
    consequence=(
        "Treating them as censoring assumes that those patients could still have the event. 1 - KM "
        "then overstates the risk, most of all in the old and frail."
    ),
    fix=(
        "Report the cumulative incidence, and predict it by cause-specific or Fine-Gray models. "
        "Then waive the finding with that reason."
    ),
    look=look,
    method=(
        "Both estimates are taken at the horizon, or when 90% of the events had happened. Under "
        "one percentage point apart, it is a note."
    ),
    example="""
        data["cause"] = data["died"] * rng.integers(1, 3, len(data))
        study = {"id": "patient", "time": "days_observed", "event": "cause", "event_level": 1}
    """,
    repair='study["waivers"] = [{"rule": "competing-events", "reason": "We use Aalen-Johansen."}]',
)
