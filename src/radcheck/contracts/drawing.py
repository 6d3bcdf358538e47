"""Seeded cases from Hypothesis that are the same whatever code has been imported.

Hypothesis mixes constants from the source of loaded modules into its draws, so the code under
test would choose its own inputs. It uses only constants that fit a strategy's bounds. Every
number here is therefore drawn from a range that no program mentions, and shifted back.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from random import Random
from typing import Any, TypeVar

from hypothesis import HealthCheck, Phase, Verbosity, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from radcheck.contracts.contract import Case, Property
from radcheck.errors import InputError

T = TypeVar("T")

_FAR_FROM_ANY_CONSTANT = 7**17


def whole(low: int, high: int) -> st.SearchStrategy[int]:
    """An integer in [low, high] that shrinks towards `low`."""
    start = _FAR_FROM_ANY_CONSTANT
    return st.integers(start, start + high - low).map(lambda drawn: drawn - start + low)


def one_of(*options: T) -> st.SearchStrategy[T]:
    return whole(0, len(options) - 1).map(options.__getitem__)


def seeds() -> st.SearchStrategy[int]:
    return whole(0, 2**20)


def record(**fields: st.SearchStrategy[Any]) -> st.SearchStrategy[Case]:
    return st.tuples(*fields.values()).map(lambda values: dict(zip(fields, values, strict=True)))


def rows(
    fewest: int, most: int, distinct: Sequence[str] = (), **columns: st.SearchStrategy[Any]
) -> st.SearchStrategy[Case]:
    """Columns of equal length, drawn a row at a time so that they shrink a row at a time."""

    def transpose(drawn: list[Case]) -> Case:
        return {name: [row[name] for row in drawn] for name in columns}

    unique_by = tuple((lambda row, name=name: row[name]) for name in distinct) or None
    drawn = st.lists(record(**columns), min_size=fewest, max_size=most, unique_by=unique_by)
    return drawn.map(transpose)


def merged(*parts: st.SearchStrategy[Case]) -> st.SearchStrategy[Case]:
    return st.tuples(*parts).map(lambda cases: {k: v for case in cases for k, v in case.items()})


def draw_cases(claim: Property, seed: int) -> list[Case]:
    """A property's fixed examples, then its generated cases."""
    drawn: list[Case] = []

    def keep(case: Case) -> bool:
        drawn.append(case)
        return False

    # The first draw is the strategy's simplest, whatever the seed.
    search(claim.cases, keep, claim.draws + 1, seed)
    return [*claim.examples, *drawn[1:]]


def search(
    cases: st.SearchStrategy[Case], fails: Callable[[Case], bool], draws: int, seed: int
) -> None:
    """Offer cases to `fails`, and once it accepts one, ever simpler ones."""
    fixed = settings(
        max_examples=draws,
        database=None,
        deadline=None,
        derandomize=False,
        backend="hypothesis",
        verbosity=Verbosity.quiet,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    with suppress(NoSuchExample):
        find(cases, fails, settings=fixed, random=Random(seed))


def where(
    cases: st.SearchStrategy[Case], usable: Callable[[Case], bool]
) -> st.SearchStrategy[Case]:
    """The cases that have a well-defined answer. A reference says no by raising `InputError`."""

    def accepts(case: Case) -> bool:
        try:
            return usable(case)
        except InputError:
            return False

    return cases.filter(accepts)
