"""Pandera columns that say everything a field may hold, its unit, and when it becomes known."""

import math
from collections.abc import Sequence

import pandera.pandas as pa

from radcheck.checks.building import Level
from radcheck.checks.cells import allowed_sentinels, censored_at, levels, numbers_between


def measurement(
    unit: str,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    censored: Sequence[str] | str = (),
    sentinels: Sequence[str] | str = (),
    nullable: bool = False,
    known: str | None = None,
    description: str | None = None,
) -> pa.Column:
    """A quantity: numbers in [low, high], the listed bounds and sentinels, and nothing else."""
    checks = [
        numbers_between(low, high),
        censored_at(*([censored] if isinstance(censored, str) else censored)),
        allowed_sentinels(*([sentinels] if isinstance(sentinels, str) else sentinels)),
    ]
    metadata = {"unit": unit, "known": known}
    return pa.Column(checks=checks, nullable=nullable, metadata=metadata, description=description)


def category(
    *names: Level, nullable: bool = False, known: str | None = None, description: str | None = None
) -> pa.Column:
    """A field that takes only these levels."""
    metadata = {"unit": None, "known": known}
    return pa.Column(
        checks=levels(*names), nullable=nullable, metadata=metadata, description=description
    )
