"""One case put to a function, and the search for a smaller one that fails."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from radcheck.contracts.calling import Caller, NoAnswer, Outcome
from radcheck.contracts.contract import Call, Case, Mismatch, Property
from radcheck.contracts.drawing import search


@dataclass(frozen=True)
class Trial:
    case: Case
    calls: Sequence[Call]
    outcomes: Sequence[Outcome]
    mismatch: Mismatch | None

    @property
    def answered(self) -> bool:
        return not any(isinstance(outcome, NoAnswer) for outcome in self.outcomes)

    @property
    def size(self) -> tuple[int, int]:
        """Fewer values first, then shorter ones."""
        return sum(argument.size for call in self.calls for argument in call), len(repr(self.case))


def run_trial(claim: Property, case: Case, caller: Caller) -> Trial:
    calls = claim.calls(case)
    outputs = []
    for call in calls:
        outcome = caller(call)
        if isinstance(outcome, NoAnswer):
            return Trial(case, [call], [outcome], Mismatch(f"{outcome.why.removesuffix('.')}."))
        outputs.append(outcome)
    # An infinite output must reach the judge's comparison, not stop at a warning.
    with np.errstate(all="ignore"):
        return Trial(case, calls, outputs, claim.judge(case, outputs))


class _BudgetSpent(BaseException):
    """Not an Exception, which Hypothesis would take for a failure to shrink."""


def shrink(claim: Property, failure: Trial, caller: Caller, budget: int, seed: int) -> Trial:
    """The smallest failure of the same kind found within `budget` cases."""
    found = [failure]

    def fails(case: Case) -> bool:
        nonlocal budget
        if (budget := budget - 1) < 0:
            raise _BudgetSpent
        trial = run_trial(claim, case, caller)
        if trial.mismatch is None or trial.answered != failure.answered:
            return False
        found.append(trial)
        return True

    with suppress(_BudgetSpent):
        search(claim.cases if claim.smaller is None else claim.smaller, fails, budget + 1, seed)
    return min(found, key=lambda trial: trial.size)
