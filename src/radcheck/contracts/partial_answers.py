"""A function may leave out a secondary output, such as standard errors."""

from dataclasses import replace
from functools import wraps
from typing import Any

import numpy as np

from radcheck.contracts.calling import muted
from radcheck.contracts.contract import Call, Contract, Function, Mistake
from radcheck.isolation.answers import NoAnswer, Shape, as_floats


def left_out(contract: Contract, function: Function, call: Call) -> tuple[str, ...]:
    """The names of the optional outputs that it does not give on this call."""
    if not contract.required:
        return ()
    try:
        with muted():
            returned = function(*(argument.copy()[()] for argument in call))
    except (Exception, SystemExit):
        return ()
    names, shapes = contract.returns.strip("()").split(", "), _shapes(contract, call)
    for count in range(len(names), contract.required - 1, -1):
        if not isinstance(as_floats(_parts(returned, count), shapes[:count], ""), NoAnswer):
            return tuple(names[count:])
    return ()


def completed(contract: Contract, function: Function, lacking: int) -> tuple[Contract, Function]:
    """The reference supplies the last outputs, for the function and for each known mistake."""
    count = len(contract.returns.split(", ")) - lacking

    def complete(given: Function, take: Any) -> Function:
        @wraps(given)
        def whole(*call: Any) -> list[Any]:
            return [*take(given(*call)), *list(contract.reference(*call))[count:]]

        return whole

    mistakes = [Mistake(complete(e.function, lambda r: list(r)[:count])) for e in contract.mistakes]
    return replace(contract, mistakes=mistakes), complete(function, lambda r: _parts(r, count))


def _parts(returned: Any, count: int) -> list[Any]:
    """`(coef, None)` and a bare `coef` say the same."""
    if isinstance(returned, tuple | list) and any(each is None for each in returned):
        return [each for each in returned if each is not None]
    is_one = count == 1 and not (isinstance(returned, tuple) and len(returned) == 1)
    return list(returned) if np.iterable(returned) and not is_one else [returned]


def _shapes(contract: Contract, call: Call) -> list[Shape]:
    shape = contract.shape(*call)
    return shape if isinstance(shape, list) else [shape[1:]] * shape[0]
