"""Checks on one column. Missing cells pass them all: `nullable` is what forbids those."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pa

from radcheck.checks.building import Level, build, each_cell, has_level, level_key
from radcheck.errors import InputError
from radcheck.records import Cell, Column, State, parse_cell

_PLAINLY_CODES = (-99, -999, -9999, -99999)


def censored_at(*bounds: str, missing: Sequence[float] = ()) -> pa.Check:
    """Cells may be censored only at these bounds, such as ">=90", and no number lies beyond one.

    With no bounds, no cell may be censored. Other text is the business of `allowed_sentinels`.
    """
    declared = set()
    low, high = -math.inf, math.inf
    for text in bounds:
        cell = parse_cell(str(text))
        if cell.direction is None or cell.bound is None:
            raise InputError(f"{text!r} is not a bound. Write it as the data do, as in '>=90'.")
        declared.add((cell.direction, cell.bound))
    # With two detection limits, as after a change of assay, numbers may lie between them.
    low = min((bound for direction, bound in declared if "<" in direction), default=low)
    high = max((bound for direction, bound in declared if ">" in direction), default=high)

    def accepts(cell: Cell) -> bool:
        return cell.state is not State.CENSORED or (cell.direction, cell.bound) in declared

    def test(series: pd.Series[Any]) -> pd.Series[bool]:
        return each_cell(series, accepts, numbers_pass=True) & _within(series, low, high, missing)

    return build(test, "censored_at", bounds, declares=["censored-value"])


def allowed_sentinels(*texts: str) -> pa.Check:
    """Apart from numbers and censored values, the column holds only these texts."""
    allowed = {text.strip().casefold() for text in texts}

    def accepts(cell: Cell) -> bool:
        is_word = cell.state in (State.SENTINEL, State.NOT_APPLICABLE)
        return not is_word or (cell.text or "").strip().casefold() in allowed

    return build(
        lambda series: each_cell(series, accepts, numbers_pass=True),
        "allowed_sentinels",
        texts,
        declares=["text-in-numeric"],
    )


def missing_codes(*codes: float | str) -> pa.Check:
    """These numbers or labels stand for no value. It fails on another plain code, such as -9999.

    The audit then counts these cells as missing, and reports only codes that are new.
    """

    def test(series: pd.Series[Any]) -> pd.Series[bool]:
        others = [code for code in _PLAINLY_CODES if code not in codes]
        return pd.Series(~np.isin(Column.from_series(series).numbers, others), index=series.index)

    return build(test, "missing_codes", codes, codes=codes)


def numbers_between(
    low: float = -math.inf, high: float = math.inf, *, missing: Sequence[float] = ()
) -> pa.Check:
    """Every number but the `missing` codes lies in [low, high], whatever text is there too."""
    return build(
        lambda series: _within(series, low, high, missing),
        "numbers_between",
        (low, high),
        declares=["implausible-value"] * math.isfinite(high - low),
    )


def levels(*names: Level, all_present: bool = False) -> pa.Check:
    """The column takes only these levels and, with `all_present`, takes every one."""
    keys = {level_key(str(name)) for name in names}

    def test(series: pd.Series[Any]) -> pd.Series[bool] | bool:
        known = each_cell(series, lambda c: c.state is State.MISSING or level_key(c.text) in keys)
        if all_present and known.all():
            return all(has_level(series, [name]).any() for name in names)
        return known

    # Declared levels are labels, whatever they look like, and one level alone is a constant.
    declares = ["confusable-fields", "censored-value", "text-in-numeric"]
    declares += ["missing-code", "inconsistent-levels", *["constant-column"] * (len(keys) <= 1)]
    return build(test, "exactly_levels" if all_present else "levels", names, declares=declares)


def no_missing_text() -> pa.Check:
    """No cell is missing in a way that `nullable=False` overlooks, as "" and "NA" are."""

    def accepts(cell: Cell) -> bool:
        return cell.state is not State.MISSING or cell.text is None

    return build(lambda series: each_cell(series, accepts, numbers_pass=True), "no_missing_text")


def not_constant() -> pa.Check:
    """The cells that are not missing take at least two values."""
    return build(lambda series: not Column.from_series(series).is_constant, "not_constant")


def _within(
    series: pd.Series[Any], low: float, high: float, missing: Sequence[float]
) -> pd.Series[bool]:
    numbers = Column.from_series(series).numbers
    inside = ~((numbers < low) | (numbers > high)) | np.isin(numbers, missing)
    return pd.Series(inside, index=series.index)
