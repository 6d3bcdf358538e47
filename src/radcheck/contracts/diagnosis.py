"""Name the known mistake that a failing function makes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from radcheck.contracts.calling import Caller, InProcess
from radcheck.contracts.contract import Contract, Mistake
from radcheck.contracts.judging import close
from radcheck.contracts.trial import Trial
from radcheck.contracts.verdict import Diagnosis
from radcheck.isolation.answers import NoAnswer

# Not all: a function may make a known mistake and also mishandle an edge case.
_SHARE_TO_MATCH = 0.8
_CALLERS = WeakKeyDictionary[Mistake, Caller]()


def diagnose(
    contract: Contract, shown: Trial, trials: Sequence[Sequence[Trial]]
) -> Diagnosis | None:
    """`trials` holds each property's trials; `shown` is the failure that the user will see."""
    if not shown.answered:
        return None
    first_broken = next(each for each in trials if any(trial.mismatch for trial in each))
    tried = [trial for trial in first_broken if trial.answered]
    failures = [trial for trial in tried if trial.mismatch]
    answered = [trial for each in trials for trial in each if trial.answered]
    matches = []
    for mistake in contract.mistakes:
        reproduces = partial(_reproduces, _caller(contract, mistake), contract.tolerance)
        if not reproduces(shown):
            continue
        if all(
            sum(map(reproduces, some)) >= _SHARE_TO_MATCH * len(some) for some in (failures, tried)
        ):
            matches.append((sum(reproduces(trial) for trial in answered), mistake))
    if matches:
        return Diagnosis(max(matches, key=lambda match: match[0])[1], same_outputs=True)

    votes = Counter(trial.mismatch.suspect for trial in failures if trial.mismatch)
    suspect = votes.most_common(1)[0][0]
    return Diagnosis(Mistake(suspect), same_outputs=False) if suspect else None


def _caller(contract: Contract, mistake: Mistake) -> Caller:
    """Kept for as long as the mistake, since a class makes it again and again on the same cases."""
    if mistake not in _CALLERS:
        _CALLERS[mistake] = InProcess(replace(contract, mistakes=()), mistake.function)
    return _CALLERS[mistake]


def _reproduces(caller: Caller, tolerance: float, trial: Trial) -> bool:
    for theirs, outcome in zip(caller(trial.calls), trial.outcomes, strict=True):
        if isinstance(theirs, NoAnswer) or isinstance(outcome, NoAnswer):
            return False
        if not close(theirs, outcome, tolerance):
            return False
    return True
