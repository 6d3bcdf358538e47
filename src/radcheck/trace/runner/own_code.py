"""Which modules are the user's own, and so are traced."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Collection
from configparser import ConfigParser, Error
from contextlib import suppress
from functools import cache
from pathlib import Path

from radcheck.errors import InputError
from radcheck.files import read_toml

_METADATA = ("pyproject.toml", "setup.cfg", "setup.py")


def is_the_users(module: str, file: str, packages: Collection[str]) -> bool:
    """It is in one of `packages`, or else is not installed."""
    if any(f"{module}.".startswith(f"{package}.") for package in packages):
        return True
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not is_installed and not any(map(Path(file).resolve().is_relative_to, _not_theirs()))


@cache
def _not_theirs() -> tuple[Path, Path]:
    return Path(__file__).resolve().parents[2], Path(os.__file__).resolve().parent


def own_packages(*folders: Path) -> set[str]:
    """Those of the nearest project at or above each folder, wherever they are installed."""
    found: set[str] = set()
    for folder in {each.resolve() for each in folders}:
        above = (f for f in (folder, *folder.parents) if any((f / n).is_file() for n in _METADATA))
        if root := next(above, None):
            found |= _packages_of(root)
    return found - {"radcheck"}


def _packages_of(root: Path) -> set[str]:
    from importlib.metadata import Distribution, distributions

    def is_from_here(installed: Distribution) -> bool:
        origin = json.loads(installed.read_text("direct_url.json") or "{}")
        return bool(origin.get("url") == root.as_uri())

    name = _name_of(root)
    installed = distributions(name=name) if name else filter(is_from_here, distributions())
    files = (file for each in installed for file in each.files or () if file.suffix == ".py")
    tops = {file.parts[0].removesuffix(".py") for file in files}
    return {each for each in tops if each.isidentifier() and each not in sys.stdlib_module_names}


def _name_of(root: Path) -> str | None:
    with suppress(InputError, AttributeError):
        stated = read_toml(root / "pyproject.toml")
        for table in (stated.get("project", {}), stated.get("tool", {}).get("poetry", {})):
            if isinstance(name := table.get("name"), str):
                return name
    with suppress(Error, UnicodeError):
        (settings := ConfigParser()).read(root / "setup.cfg", "utf-8")
        return settings.get("metadata", "name")
    return None
