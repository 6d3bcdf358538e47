"""Run a script, a notebook or a module in this process, rewritten, with the user's own modules."""

from __future__ import annotations

import ast
import importlib.util
import linecache
import os
import re
import sys
import tokenize
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from io import StringIO
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from radcheck.errors import InputError
from radcheck.isolation.statements import code_cells, is_notebook, read_source, without_magics
from radcheck.trace.record.influences import Place
from radcheck.trace.runner.hooks import Hooks
from radcheck.trace.runner.job import Stage
from radcheck.trace.runner.own_code import is_the_users
from radcheck.trace.runner.rewrite import compile_traced


def execute(stage: Stage, hooks: Hooks, sources: set[str], packages: Collection[str] = ()) -> None:
    """`sources` gains the names under which the user's code runs."""
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__annotations__={}, __cached__=None)
    sys.path.insert(0, str(Path.cwd() if stage.is_a_module else Path(stage.name).resolve().parent))
    sys.argv = [stage.name, *stage.arguments]
    with own_modules_rewritten(hooks, sources, packages):
        script, shown = Path(stage.name), stage.name
        if stage.is_a_module:
            module.__spec__ = spec = _main_of(stage.name)
            module.__package__, sys.argv[0] = spec.parent, str(spec.origin)
            script, shown = Path(sys.argv[0]), place_of(sys.argv[0]).file
        module.__file__ = os.path.abspath(script)  # noqa: PTH100
        if not is_notebook(script, text := read_source(script)):
            sources.add(module.__file__)
            exec(
                compiled(script.read_bytes(), module.__file__, Place(shown, 0), hooks), vars(module)
            )
            return
        os.chdir(script.resolve().parent)
        vars(module).update(display=print)
        for number, cell in code_cells(text, shown):
            if re.match(r"\s*%%(write)?file", cell):
                continue
            sources.add(name := f"{script.name}, cell {number}")
            cell = without_magics(cell)
            linecache.cache[name] = len(cell), None, cell.splitlines(keepends=True), name
            exec(compiled(cell, name, Place(shown, 0, number), hooks), vars(module))


def _main_of(name: str) -> ModuleSpec:
    try:
        spec = importlib.util.find_spec(name)
        if spec and spec.submodule_search_locations is not None:
            spec = importlib.util.find_spec(f"{name}.__main__")
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise
        spec = None
    if spec is None or not str(spec.origin).endswith(".py"):
        raise InputError(f"There is no module called {name} that can be run.")
    return spec


def compiled(source: str | bytes, filename: str, file: Place, hooks: Hooks) -> CodeType:
    tree = ast.parse(source, filename)
    note_comments(
        source if isinstance(source, str) else importlib.util.decode_source(source), file, hooks
    )
    return compile_traced(tree, filename, file, hooks, shows_last=bool(file.cell))


def note_comments(text: str, file: Place, hooks: Hooks) -> None:
    for token in tokenize.generate_tokens(StringIO(text).readline) if "radcheck:" in text else ():
        if token.type == tokenize.COMMENT and "radcheck:" in token.string:
            hooks.run.comments[file._replace(line=token.start[0])] = token.string


def place_of(file: str) -> Place:
    path = Path(file)
    return Place(str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path), 0)


@contextmanager
def own_modules_rewritten(
    hooks: Hooks, sources: set[str], packages: Collection[str]
) -> Iterator[None]:
    """They are forgotten afterwards, so that a later import gets the plain module."""
    loaded: list[str] = []

    class Loader(SourceFileLoader):
        def get_code(self, name: str) -> CodeType:
            sources.add(self.path)
            loaded.append(name)
            return compiled(self.get_data(self.path), self.path, place_of(self.path), hooks)

    class Finder(MetaPathFinder):
        def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
            # All the others are asked, since an editable install may bring a finder of its own.
            others = (each for each in sys.meta_path if type(each).__module__ != __name__)
            found = (e.find_spec(name, path, target) for e in others if hasattr(e, "find_spec"))
            spec = next(filter(None, found), None)
            is_source = spec and type(spec.loader) is SourceFileLoader
            if spec and is_source and is_the_users(name, str(spec.origin), packages):
                spec.loader = Loader(name, str(spec.origin))
            return spec

    sys.meta_path.insert(0, finder := Finder())
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        for name in loaded:
            sys.modules.pop(name, None)
