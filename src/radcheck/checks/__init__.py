"""Pandera checks for the pathologies of clinical records, for use in any schema.

The checks read each cell as it was written, so give their columns no dtype and leave `coerce`
off: coercion turns NaN into True and 0.9 into 0. `measurement` and `category` build such columns.
"""

from radcheck.checks.cells import (
    allowed_sentinels,
    censored_at,
    levels,
    missing_codes,
    not_constant,
    numbers_between,
)
from radcheck.checks.columns import category, measurement
from radcheck.checks.indicators import indicator
from radcheck.checks.loading import load_schema
from radcheck.checks.outcomes import time_to_event
from radcheck.checks.rows import missing_when, not_after, not_applicable_when, unique_key

__all__ = [
    "allowed_sentinels",
    "category",
    "censored_at",
    "indicator",
    "levels",
    "load_schema",
    "measurement",
    "missing_codes",
    "missing_when",
    "not_after",
    "not_applicable_when",
    "not_constant",
    "numbers_between",
    "time_to_event",
    "unique_key",
]
