"""An early death is not short follow-up."""

import numpy as np

from radcheck.contracts.builtin import kaplan_meier
from radcheck.contracts.contract import Contract, mistakes
from radcheck.contracts.drawing import rows, whole
from radcheck.contracts.judging import agrees_with, arrays
from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.survival import reverse_kaplan_meier


def oracle(time: Floats, event: Integers) -> float:
    """Swap events and censorings, and find where Kaplan-Meier first falls below one half."""
    moments = np.unique(time)
    return float(moments[kaplan_meier.oracle(time, 1 - event, moments) < 0.5][0])


def reference(time: Floats, event: Integers) -> float:
    return reverse_kaplan_meier(time, event).median.value


def median_of_all_times(time: Floats, event: Integers) -> float:
    """Deaths count as the end of follow-up, so a deadlier disease seems less well followed."""
    return float(np.median(time))


def median_of_the_censored(time: Floats, event: Integers) -> float:
    """Only survivors count. Those with longer potential follow-up had longer to die, so it is
    short."""
    return float(np.median(time[event == 0]))


def median_survival(time: Floats, event: Integers) -> float:
    """The event flag is not reversed, so this is the median survival."""
    return reference(time, 1 - event)


def mean_of_all_times(time: Floats, event: Integers) -> float:
    """This is the person-time for each patient, and no median."""
    return float(time.mean())


_arguments = arrays("time", "event", whole=["event"])


def _never_exactly_one_half(time: Floats, event: Integers) -> bool:
    return not np.isclose(kaplan_meier.oracle(time, 1 - event, time), 0.5).any()


def contract() -> Contract:
    drawn = rows(2, 12, time=whole(1, 20), event=whole(0, 1))
    ends_censored = drawn.map(
        lambda case: {"time": [*case["time"], 21], "event": [*case["event"], 0]}
    )
    return Contract(
        name="median-follow-up",
        parameters=("time", "event"),
        returns="the median follow-up",
        conventions=(
            "The median of the Kaplan-Meier curve with censoring as the event. In these cases the "
            "curve falls below one half without ever equalling it."
        ),
        shape=lambda *arguments: (),
        accepts=_never_exactly_one_half,
        reference=reference,
        oracle=oracle,
        properties=[
            agrees_with(oracle, _arguments)(
                "reverse-kaplan-meier",
                "Deaths are censored, and censorings are the events.",
                ends_censored.filter(lambda case: _never_exactly_one_half(*_arguments(case))),
                examples=[{"time": [1, 2, 3, 4, 5, 6, 7, 9], "event": [0, 1, 1, 1, 1, 1, 1, 0]}],
            )
        ],
        mistakes=mistakes(
            median_of_all_times, median_of_the_censored, median_survival, mean_of_all_times
        ),
    )
