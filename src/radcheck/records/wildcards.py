"""Patterns for the names of columns, in which a * stands for any text."""

from collections.abc import Collection
from fnmatch import fnmatchcase

from radcheck.errors import unknown


def matches(name: str, pattern: str) -> bool:
    """Brackets and question marks stand for themselves, as in "Weight [kg]" and "Smoker?"."""
    return fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]"))


def names_matching(names: Collection[str], pattern: str, kind: str = "column") -> list[str]:
    """A pattern that matches nothing is an error, since it is usually a slip."""
    if not (found := [name for name in names if matches(name, pattern)]):
        raise unknown(kind, pattern, names)
    return found
