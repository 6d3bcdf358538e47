"""Call the function under test, and turn whatever it does into plain data."""

import hashlib
import inspect
import io
import math
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

import numpy as np

from radcheck.contracts.contract import Call, Contract, Function, Shape
from radcheck.errors import InputError, unknown
from radcheck.files import describe, import_file
from radcheck.reference.arrays import Floats


@dataclass(frozen=True)
class NoAnswer:
    """The function raised, or returned something that cannot be judged."""

    why: str


Outcome: TypeAlias = Floats | NoAnswer


class Caller:
    """Calls a function in this process, once for each distinct input."""

    def __init__(self, contract: Contract, function: Function) -> None:
        self._contract, self._function = contract, function
        self._outcomes: dict[bytes, Outcome] = {}
        code = getattr(inspect.unwrap(function), "__code__", None)
        self._source = Path(code.co_filename) if code else None

    def __call__(self, call: Call) -> Outcome:
        digest = hashlib.sha256()
        for argument in call:
            digest.update(f"{argument.shape}".encode() + argument.tobytes())
        if (key := digest.digest()) not in self._outcomes:
            self._outcomes[key] = self.afresh(call)
        return self._outcomes[key]

    def afresh(self, call: Call) -> Outcome:
        try:
            with _muted():
                # Copies, so that a function which sorts in place cannot alter the case.
                returned = self._function(*(argument.copy()[()] for argument in call))
        except (Exception, SystemExit) as error:
            return NoAnswer(f"It raised {describe(error, self._source)}")
        return self._as_floats(returned, self._contract.shape(*call))

    def _as_floats(self, returned: object, shape: Shape | list[Shape]) -> Outcome:
        if isinstance(shape, list):
            if not isinstance(returned, tuple | list) or len(returned) != len(shape):
                return NoAnswer(f"It must return {len(shape)} things: {self._contract.returns}")
            parts = []
            for part in map(self._as_floats, returned, shape):
                if isinstance(part, NoAnswer):
                    return part
                parts.append(part.ravel())
            return np.concatenate(parts)
        wanted = f"{self._contract.returns}: " + (f"shape {shape}" if shape else "one number")
        try:
            array = np.array(returned)
            if returned is None or array.dtype.kind not in "biufO":
                raise TypeError
            array = array.astype(np.float64)
        except Exception:
            got = "None" if returned is None else f"a {type(returned).__name__}"
            return NoAnswer(
                f"It returned {got}, which is not an array of numbers. Expected {wanted}"
            )
        if array.size == 1 == math.prod(shape):
            # Libraries differ on whether one value is a scalar or an array.
            return array.reshape(shape)
        if array.shape != shape:
            return NoAnswer(f"It returned shape {array.shape}. Expected {wanted}")
        return array


def load_function(target: str) -> Function:
    """The function that `file.py:name` or `module:name` points to."""
    where, _, name = target.rpartition(":")
    if not where or not name.replace(".", "_").isidentifier():
        raise InputError(
            f"Name the function as FILE.py:FUNCTION or MODULE:FUNCTION, not {target!r}."
        )
    module = import_quietly(where)
    try:
        return function_in(module, name)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def import_quietly(file_or_module: str) -> ModuleType:
    with _muted():
        if file_or_module.endswith(".py") or Path(file_or_module).name != file_or_module:
            return import_file(Path(file_or_module))
        # A console script, unlike `python -m`, does not look in the working directory.
        if str(Path.cwd()) not in sys.path:
            sys.path.append(str(Path.cwd()))
        try:
            return import_module(file_or_module)
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            problem = describe(error, None)
            raise InputError(f"{file_or_module} could not be imported: {problem}") from error


def function_in(module: ModuleType, name: str) -> Function:
    found: object = module
    for part in name.split("."):
        if not hasattr(found, part):
            defined = inspect.getmembers(found, inspect.isfunction)
            raise unknown("function", part, (each for each, _ in defined))
        found = getattr(found, part)
    if not callable(found):
        raise InputError(f"{name} is not a function.")
    return found


@contextmanager
def _muted() -> Iterator[None]:
    """Hundreds of calls would bury the verdict, and a warning filter must not change it."""
    with warnings.catch_warnings(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        warnings.simplefilter("ignore")
        yield
