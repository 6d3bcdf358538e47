"""Pandera columns that say everything a field may hold, its unit, and when it becomes known."""

import math
from collections.abc import Sequence

import pandera.pandas as pa

from radcheck.checks.building import Level
from radcheck.checks.cells import (
    allowed_sentinels,
    censored_at,
    levels,
    missing_codes,
    no_missing_text,
    numbers_between,
)


def measurement(
    unit: str,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    censored: Sequence[str] | str = (),
    sentinels: Sequence[str] | str = (),
    missing: Sequence[float] = (),
    nullable: bool = False,
    known: str | None = None,
    description: str | None = None,
) -> pa.Column:
    """A quantity: numbers in [low, high], the listed bounds, sentinels and codes, and no more."""
    checks = [
        numbers_between(low, high, missing=missing),
        censored_at(*([censored] if isinstance(censored, str) else censored), missing=missing),
        allowed_sentinels(*([sentinels] if isinstance(sentinels, str) else sentinels)),
    ]
    return _column(checks, missing, unit, nullable, known, description)


def category(
    *names: Level,
    missing: Sequence[float] = (),
    nullable: bool = False,
    known: str | None = None,
    description: str | None = None,
) -> pa.Column:
    """A field that takes only these levels."""
    return _column([levels(*names, *missing)], missing, None, nullable, known, description)


def _column(
    checks: list[pa.Check],
    missing: Sequence[float],
    unit: str | None,
    nullable: bool,
    known: str | None,
    text: str | None,
) -> pa.Column:
    checks = [*checks, missing_codes(*missing)] if missing else checks
    return pa.Column(
        checks=checks if nullable else [*checks, no_missing_text()],
        nullable=nullable,
        metadata={"unit": unit, "known": known},
        description=text,
    )
