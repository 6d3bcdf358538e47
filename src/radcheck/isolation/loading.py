"""Find the file of a submission that defines a name, and run as much of it as the name needs."""

import ast
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from importlib.abc import Loader
from importlib.machinery import FileFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from radcheck.errors import InputError, some, unknown
from radcheck.files import describe
from radcheck.isolation.relevance import bound_by, relevant
from radcheck.isolation.statements import Statement, Unreadable, is_source, read_statements

UPLOADS = ".uploads"
"""Lists files from the earliest upload to the latest, where that is known."""

Parsed = Sequence[Statement | Unreadable]


class _Claim(IntEnum):
    """How strongly a file claims to hold the answer."""

    NONE, MAY_IMPORT, IMPORTS, LEFT_BLANK, DEFINES = range(5)


class Work:
    """The files in the working directory."""

    def __init__(self) -> None:
        self.is_sparing = False
        """Run only what binds a needed name, since running all that might matter did not end."""
        self.sources: set[str] = set()
        """The names under which the student's code runs."""
        self.skipped: list[str] = []
        """Why statements that may matter did not run."""
        self.file, self.rivals = "", list[str]()

    def load(self, name: str) -> Any:
        path, parsed = self._choose(name)
        for folder in map(str, dict.fromkeys([path.resolve().parent, Path.cwd()])):
            # After the libraries, so that a stray pandas.py hides nothing.
            sys.path.append(folder)
            helpers: Any = lambda _, file: _Helper(self, Path(file))  # noqa: E731
            sys.path_importer_cache[folder] = FileFinder(folder, (helpers, [".py", ".ipynb"]))
        binding = [each for each in parsed if name in _binds(each)]
        if isinstance(last := binding and binding[-1], Unreadable):
            raise InputError(f"{name} could not be read. {last.problem}")
        module = sys.modules["_submission"] = ModuleType("_submission")
        module.__file__ = str(path.resolve())
        # As a package too, for `from .helper import x`.
        module.__path__, module.__package__ = [str(path.resolve().parent)], module.__name__
        if isinstance(getattr(last, "node", None), ast.If) and len(binding) == 1:
            module.__name__ = "__main__"
        self.run(parsed, [name], module)
        if name not in vars(module):
            raise InputError(f"{self.file} ran without defining {name}.")
        return vars(module)[name]

    def run(self, parsed: Parsed, wanted: Iterable[str], module: ModuleType) -> None:
        self.skipped += [each.problem for each in parsed if isinstance(each, Unreadable)]
        statements = [each for each in parsed if isinstance(each, Statement)]
        for each in relevant(statements, wanted, self.is_sparing):
            self.sources.add(each.code.co_filename)
            try:
                exec(each.code, vars(module))
            except KeyboardInterrupt:
                raise
            except BaseException as error:
                self.skipped.append(describe(error, self.sources))

    def _choose(self, name: str) -> tuple[Path, Parsed]:
        files: dict[Path, Parsed] = {}
        for path in sorted(Path().rglob("*")):
            if is_source(path.name) and path.is_file():
                try:
                    parsed = list(read_statements(path, path.as_posix()))
                    files[path] = _without_leftover_starter(parsed, name)
                except InputError as error:
                    files[path] = [Unreadable(str(error), None)]
        if not files:
            raise InputError("There is no .py or .ipynb file to grade.")

        claims = {path: _claim(parsed, name) for path, parsed in files.items()}
        uploads = Path(UPLOADS).read_text("utf-8").split("\n") if Path(UPLOADS).exists() else []
        order = {file: position for position, file in enumerate(uploads)}

        def rank(path: Path) -> tuple[object, ...]:
            is_named = path.name.lower().partition(".")[0] == "solution"
            answers = claims[path] is _Claim.DEFINES or (
                is_named and claims[path] is _Claim.IMPORTS
            )
            upload = order.get(path.as_posix(), -1)
            return (
                answers,
                upload * answers,
                is_named and answers,
                claims[path],
                -len(path.parts),
                path,
            )

        if claims[best := max(files, key=rank)] is _Claim.NONE:
            everything = [each for parsed in files.values() for each in parsed]
            self.skipped += [each.problem for each in everything if isinstance(each, Unreadable)]
            nodes = [each.node for each in everything if isinstance(each, Statement)]
            defined = [node.name for node in nodes if isinstance(node, ast.FunctionDef)]
            raise InputError(f"{some(files, 3)}: {unknown('function', name, defined)}")
        self.file = best.as_posix()
        self.rivals = [
            path.as_posix()
            for path in files
            if claims[path] is claims[best] is _Claim.DEFINES
            and path.read_bytes() != best.read_bytes()
        ]
        return best, files[best]


class _Helper(Loader):
    """A module of the student's own, which gets the same tolerance as the solution."""

    def __init__(self, work: Work, path: Path) -> None:
        self._work, self._path = work, path

    def exec_module(self, module: ModuleType) -> None:
        parsed = list(read_statements(self._path, self._path.name))
        offered = [each for each in parsed if _is_a_def(each) or not self._work.is_sparing]
        self._work.run(parsed, set().union(*map(_binds, offered)), module)


def _binds(each: Statement | Unreadable) -> set[str]:
    return bound_by(each.node) if isinstance(each, Statement) else {each.defines or ""}


def _without_leftover_starter(parsed: Parsed, name: str) -> Parsed:
    """In a notebook, the answer is often in a cell above the starter's blank function."""
    binding = [each for each in parsed if name in _binds(each)]
    blank = [e for e in binding if _claim([e], name) is _Claim.LEFT_BLANK and _is_a_def(e)]
    return parsed if len(blank) == len(binding) else [e for e in parsed if e not in blank]


def _is_a_def(each: Statement | Unreadable) -> bool:
    return isinstance(getattr(each, "node", None), ast.FunctionDef)


def _claim(parsed: Parsed, name: str) -> _Claim:
    if not (binding := [each for each in parsed if name in _binds(each)]):
        return _Claim.MAY_IMPORT if any("*" in _binds(each) for each in parsed) else _Claim.NONE
    match getattr(binding[-1], "node", None):
        case ast.Import() | ast.ImportFrom():
            return _Claim.IMPORTS
        case ast.FunctionDef(body=[*_, ast.Raise() as last]) as node if "NotImpl" in ast.dump(last):
            returns = any(isinstance(each, ast.Return) for each in ast.walk(node))
            return _Claim.DEFINES if returns else _Claim.LEFT_BLANK
        case ast.Assign(value=ast.List(elts=[])):
            return _Claim.LEFT_BLANK
    return _Claim.DEFINES
