"""How far a right answer may be from the reference's, given the rounding of its arithmetic."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from radcheck.contracts.calling import Caller, InProcess
from radcheck.contracts.cases.kinds import KINDS, Kinds
from radcheck.contracts.contract import TOLERANCE, Call, Contract
from radcheck.isolation.answers import NoAnswer, Outcome
from radcheck.reference.arrays import Floats

Precision = Literal["float64", "float32"]

_MEASURED = ("value", "feature", "amount", "risk", "image")
# The change to each input that stands for rounding, and the error allowed in any result.
_ROUNDING = {"float64": (2.0**-46, TOLERANCE), "float32": (2.0**-23, 1e-4)}
_MARGIN = 20


class Expected(NamedTuple):
    value: Floats
    allowed: Floats
    """For each element. It grows with the answer's sensitivity to the inputs' last digits."""

    def holds(self, actual: Floats) -> bool:
        is_same = (actual == self.value) | (np.isnan(actual) & np.isnan(self.value))
        with np.errstate(invalid="ignore"):
            is_near = np.isinf(self.allowed) | (np.abs(actual - self.value) <= self.allowed)
        return bool((is_same | is_near).all())


def expected(contract: Contract, call: Call, precision: Precision = "float64") -> Expected | None:
    """None if the reference has no answer. The allowance is relative, so it suits any unit."""
    step, tolerance = _ROUNDING[precision]
    kinds = KINDS.get(contract.name, Kinds("")).arguments.split()
    is_measured = [each.partition("/")[0] in _MEASURED for each in kinds] + [False] * len(call)
    nudged = [
        tuple(
            _nudged(each, by) if moves else each
            for each, moves in zip(call, is_measured, strict=False)
        )
        for by in (step, -step)
    ]
    if precision == "float32":
        nudged.append(tuple(e.astype("f4").astype(float) if e.dtype == float else e for e in call))
    answers = InProcess(contract, contract.reference)([call, *nudged])
    if isinstance(answers[0], NoAnswer):
        return None
    value, *others = (contract.canonical(e) for e in answers if not isinstance(e, NoAnswer))
    size = np.abs(np.nan_to_num(value, posinf=0, neginf=0))
    is_out_of_range = isinstance(answers[-1], NoAnswer) or (size > np.finfo("f4").max).any()
    if precision == "float32" and is_out_of_range:
        return Expected(value, np.full(size.shape, np.inf))  # 32 bits cannot hold this case.
    with np.errstate(invalid="ignore"):
        moved = np.nan_to_num(np.abs(np.array([value, *others]) - value)).max(axis=0)
    # A fit stops when it is close on the whole, and a formula is close in each element.
    is_a_fit, largest = contract.tolerance > TOLERANCE, size.max(initial=0)
    has_an_intercept = isinstance(contract.shape(*call), list)
    scale = (
        max(largest, has_an_intercept)
        if is_a_fit
        else size + 1e-2 * min(largest, 1) * (tolerance > TOLERANCE)
    )
    own = max(tolerance, contract.tolerance) * (10 if is_a_fit and tolerance > TOLERANCE else 1)
    return Expected(value, own * scale + _MARGIN * moved + step * min(largest, 1))


def _nudged(values: Floats, step: float) -> Floats:
    """Up or down according to its own digits, so that equal values stay equal."""
    bits = np.asarray(values, float).view(np.uint64)
    with np.errstate(over="ignore"):
        mixed = (bits ^ (bits >> np.uint64(31))) * np.uint64(0x9E3779B97F4A7C15)
    nudged = values * (1 + step * ((mixed >> np.uint64(56)) / 128 - 1))
    return np.where(values == 1, values, nudged)  # A probability must not pass 1.


class InSinglePrecision(Caller):
    """An answer within 32-bit rounding of the reference's is judged as if it were that."""

    def __init__(self, contract: Contract, caller: Caller) -> None:
        super().__init__()
        self._contract, self._caller = contract, caller

    def afresh(self, calls: Sequence[Call]) -> Iterable[Outcome]:
        return list(map(self._settled, calls, self._caller.afresh(calls)))

    def is_near(self, call: Call) -> bool:
        (outcome,) = self._caller([call])
        return self._settled(call, outcome) is not outcome

    def _settled(self, call: Call, outcome: Outcome) -> Outcome:
        if isinstance(outcome, NoAnswer) or not (
            right := expected(self._contract, call, "float32")
        ):
            return outcome
        return right.value if right.holds(self._contract.canonical(outcome)) else outcome
