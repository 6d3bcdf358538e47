"""Comparisons that judges share."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from radcheck.contracts.contract import TOLERANCE, Call, Case, Function, Mismatch, Property
from radcheck.reference.arrays import Flags, Floats, Integers

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy


def close(expected: ArrayLike, actual: ArrayLike, tolerance: float = TOLERANCE) -> bool:
    wanted = np.asarray(expected, dtype=float)
    with np.errstate(invalid="ignore"):
        # Most answers are finite and right, and np.allclose takes four times as long to say so.
        if (np.abs(actual - wanted) < tolerance * (1 + np.abs(wanted))).all():
            return True
    return np.allclose(actual, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)


def differs(
    what: str, expected: ArrayLike, actual: ArrayLike, tolerance: float = TOLERANCE
) -> Mismatch | None:
    return None if close(expected, actual, tolerance) else Mismatch(what, expected, actual)


def kept_only(kept: Flags, *columns: Floats | Integers | Flags) -> Floats:
    """The columns as one answer, with NaN for each patient who is left out."""
    return np.where(kept, np.array(columns), np.nan)


def agrees_with(
    oracle: Function,
    arguments: Callable[[Case], Call],
    tolerance: float = TOLERANCE,
    suspect: Callable[[Floats, Floats], Function | None] = lambda expected, actual: None,
) -> Callable[..., Property]:
    """A maker of properties which claim that, on their cases, the function equals `oracle`."""

    # A class is graded on the same cases, and the oracle is the slowest part of judging them.
    @lru_cache(maxsize=512)
    def answer_to(stored: bytes) -> Any:
        return oracle(*arguments(pickle.loads(stored)))

    def judge(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
        answer = answer_to(pickle.dumps(case))
        in_parts = isinstance(answer, tuple) and outputs[0].ndim == 1
        expected = np.hstack(answer) if in_parts else np.asarray(answer, dtype=float)
        if close(expected, outputs[0], tolerance):
            return None
        what = "The result differs from the definition."
        return Mismatch(what, expected, outputs[0], suspect(expected, outputs[0]))

    def make(name: str, claim: str, cases: SearchStrategy[Case], **more: Any) -> Property:
        return Property(name, claim, cases, lambda case: [arguments(case)], judge, **more)

    return make


def unchanged_by(
    name: str,
    claim: str,
    cases: SearchStrategy[Case],
    arguments: Callable[[Case], Call],
    altered: Callable[..., Call],
    tolerance: float = TOLERANCE,
) -> Property:
    """The property that the output is the same once `altered` has been applied to the arguments."""

    def calls(case: Case) -> list[Call]:
        return [arguments(case), altered(*arguments(case))]

    def judge(case: Case, outputs: Sequence[Floats]) -> Mismatch | None:
        return differs(
            "The two calls must give the same result.", outputs[0], outputs[1], tolerance
        )

    return Property(name, claim, cases, calls, judge, draws=10, invariance=True)


def arrays(*names: str, whole: Sequence[str] = ()) -> Callable[[Case], Call]:
    """The arguments that are a case's fields of these names. None becomes NaN."""
    return lambda case: tuple(np.array(case[n], dtype=int if n in whole else float) for n in names)
