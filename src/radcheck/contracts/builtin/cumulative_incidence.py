"""Only those who have escaped every cause can fail from this one, which 1 - KM forgets."""

from collections.abc import Sequence

import numpy as np

from radcheck.contracts.builtin import kaplan_meier
from radcheck.contracts.cases import survival
from radcheck.contracts.contract import (
    TOLERANCE,
    Call,
    Case,
    Contract,
    Mismatch,
    Property,
    mistakes,
)
from radcheck.contracts.drawing import one_of, record, seeds
from radcheck.contracts.judging import agrees_with, differs
from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.survival import constant_hazard_incidence, cumulative_incidence
from radcheck.simulate.survival import competing_risks

CAUSES = 3
# With 2,000 patients the standard error is at most 0.014, and 1 - KM is out by 0.13 or more.
COHORT, SAMPLING_ROOM = 2000, 0.07


def oracle(time: Floats, cause: Integers, at: Floats) -> Floats:
    """F₁(t) = Σ S(tⱼ-) d₁ⱼ/nⱼ over times tⱼ ≤ t, where S is survival from every cause."""
    incidence, event_free = np.zeros(len(at)), 1.0
    for moment in sorted(set(time)):
        at_risk, leaving = (time >= moment).sum(), cause[time == moment]
        incidence[at >= moment] += event_free * (leaving == 1).sum() / at_risk
        event_free *= 1 - (leaving > 0).sum() / at_risk
    return incidence


def reference(time: Floats, cause: Integers, at: Floats) -> Floats:
    return cumulative_incidence(time, cause).at(at)


def one_minus_kaplan_meier(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Competing events are treated as censoring, as if those patients could still have the
    event. This is 1 - KM, and it overstates the risk."""
    return 1 - kaplan_meier.reference(time, np.where(cause == 1, 1, 0), at)


def all_causes_pooled(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Every cause is counted as the event. Only cause 1 adds to this incidence."""
    return reference(time, np.minimum(cause, 1), at)


def competing_rows_dropped(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Patients with a competing event are left out, which selects on the future."""
    kept = cause <= 1
    return reference(time[kept], cause[kept], at) if kept.any() else np.zeros(len(at))


def crude_proportion(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Events are divided by everyone who started, as if the censored could never have one."""
    return np.array([np.mean((time <= moment) & (cause == 1)) for moment in at])


def survival_after_the_step(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Each hazard is weighted by survival at that time. It needs survival just before."""
    fit = cumulative_incidence(time, cause)
    steps = fit.event_free * fit.events / fit.at_risk
    return np.array([steps[fit.times <= moment].sum() for moment in at])


def cumulative_hazard(time: Floats, cause: Integers, at: Floats) -> Floats:
    """The hazards are summed without weighting by survival, which is not a probability."""
    fit = cumulative_incidence(time, cause)
    return np.array([(fit.events / fit.at_risk)[fit.times <= moment].sum() for moment in at])


def only_two_causes(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Only cause 2 is taken to compete, so cause 3 and above become censoring."""
    return reference(time, np.where(cause > 2, 0, cause), at)


def ties_taken_in_row_order(time: Floats, cause: Integers, at: Floats) -> Floats:
    """Tied rows leave one by one, as after jittering, so a censored row may leave before an
    event at the same time. Count everyone at each distinct time together."""
    return reference(time + 1e-6 * np.arange(len(time)), cause, at + 1e-3)


def left_continuous(time: Floats, cause: Integers, at: Floats) -> Floats:
    """The curve rises just after an event. F(t) is P(T ≤ t), so it has risen by t itself."""
    return reference(time, cause, at - 1e-6)


def _with_and_without_competition(case: Case) -> list[Call]:
    time, cause, at = survival.arguments(case)
    return [(time, cause, at), (time, np.where(cause == 1, 1, 0), at)]


def _judge_against_kaplan_meier(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
    naive = 1 - kaplan_meier.oracle(*_with_and_without_competition(case)[1])
    if not (outputs[0] <= naive + TOLERANCE).all():
        return Mismatch("The incidence must not exceed 1 - KM (call 1).", naive, outputs[0])
    return differs("With no competing event it must equal 1 - KM (call 2).", naive, outputs[1])


def _each_cause_as_first(case: Case) -> list[Call]:
    time, cause, at = survival.arguments(case)
    rotations = (np.where(cause > 0, (cause - k) % CAUSES + 1, 0) for k in range(1, CAUSES + 1))
    return [(time, rotated, at) for rotated in rotations]


def _judge_total(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
    time, cause, at = survival.arguments(case)
    total = kaplan_meier.oracle(time, np.minimum(cause, 1), at) + np.sum(outputs, axis=0)
    what = "Each call makes another cause number 1. With survival, the three must sum to 1."
    return differs(what, np.ones(len(at)), total)


def _simulated(case: Case) -> list[Call]:
    time, cause = competing_risks(COHORT, case["hazards"], rng=case["seed"])
    # Weeks, so that a loop over the distinct times stays quick.
    return [(np.ceil(time * 52) / 52, cause, np.array([1.0, 3.0, 6.0]))]


def _judge_closed_form(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
    truth = constant_hazard_incidence(_simulated(case)[0][2], case["hazards"])
    if np.abs(outputs[0] - truth).max() <= SAMPLING_ROOM:
        return None
    what = f"With hazards {case['hazards']} it must be within {SAMPLING_ROOM} of the closed form."
    return Mismatch(what, truth, outputs[0])


def _recipe(case: Case) -> str:
    return (
        "from radcheck.simulate.survival import competing_risks\n"
        f"time, cause = competing_risks({COHORT}, {case['hazards']}, rng={case['seed']})\n"
        "time = np.ceil(time * 52) / 52"
    )


def contract() -> Contract:
    by_definition = agrees_with(oracle, survival.arguments)
    three_causes = {"time": [4, 1, 2, 3, 5], "status": [1, 2, 3, 0, 0]}
    return Contract(
        name="cumulative-incidence",
        parameters=("time", "cause", "at"),
        returns="F1(at)",
        conventions=(
            "cause is 0 for censoring, 1 for the event of interest, and 2 or more for competing "
            "events. Someone censored at an event time is still at risk then. The curve is "
            "right-continuous, 0 before the first event, and flat after the last time."
        ),
        shape=lambda time, cause, at: at.shape,
        reference=reference,
        oracle=oracle,
        properties=[
            by_definition(
                "aalen-johansen",
                "Between distinct times, F is the sum of S(t-) d₁/n.",
                survival.untied(CAUSES),
                examples=[three_causes | {"at": [1.5, 4.5]}, survival.large(causes=5)],
            ),
            by_definition(
                "ties",
                "Tied events of any cause count together, with those censored then at risk.",
                survival.tied_and_read_between(CAUSES),
                examples=[{"time": [1, 1, 1, 2, 3], "status": [0, 2, 1, 1, 0], "at": [1.5, 2.5]}],
            ),
            by_definition(
                "edges",
                "F is right at each event time, at time 0, after the end, and with no events.",
                survival.tied(CAUSES, earliest=0),
                examples=[
                    {"time": [0, 0, 1], "status": [1, 2, 1]},
                    {"time": [1, 2], "status": [0, 0]},
                    {"time": [1, 2], "status": [2, 3]},
                    {"time": [1], "status": [1], "at": [0, 1, 1, 2]},
                ],
            ),
            Property(
                "below-one-minus-km",
                "F never exceeds 1 - KM, and equals it when nothing competes.",
                survival.tied(CAUSES),
                _with_and_without_competition,
                _judge_against_kaplan_meier,
                examples=[three_causes],
                draws=20,
            ),
            Property(
                "sums-to-one",
                "The incidences of all causes and survival sum to 1.",
                survival.tied(CAUSES),
                _each_cause_as_first,
                _judge_total,
                examples=[three_causes],
                draws=20,
            ),
            Property(
                "constant-hazards",
                "In a large cohort, F is near (h₁/H)(1 - exp(-Ht)).",
                record(hazards=one_of([0.1, 0.3], [0.15, 0.1, 0.2]), seed=seeds()),
                _simulated,
                _judge_closed_form,
                draws=2,
                recipe=_recipe,
            ),
            survival.order_and_units(CAUSES),
        ],
        mistakes=mistakes(
            one_minus_kaplan_meier,
            all_causes_pooled,
            competing_rows_dropped,
            crude_proportion,
            survival_after_the_step,
            cumulative_hazard,
            only_two_causes,
            ties_taken_in_row_order,
            left_continuous,
        ),
    )
