"""Recognise rows by what they hold, where an operation does not say which went where."""

from __future__ import annotations

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from radcheck.trace.record.influences import Birth, Rows
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import (
    Origin,
    as_array,
    dimensions,
    has_columns,
    is_frame,
    is_pandas,
    is_polars,
    length,
)

_SAMPLE, _MOST_COLUMNS, _FEWEST_ROWS = 200, 24, 20
# Two patients are not equal in so many columns that each have this share of distinct values.
_FINE_ENOUGH = ((3, 0.7), (2, 0.95))
_MANY_VALUES, _TWINS_BY_CHANCE = 15, 0.1


def match_rows(run: Run, result: Any, source: Any, origin: Origin) -> Rows:
    """Equal rows are shared out in turn, so that twins do not pass for copies. The rest are new."""
    assert origin.rows is not None
    if has_columns(result) and has_columns(source):
        shared = [name for name in result.columns if name in source.columns]
        result, source = result[shared], source[shared]
    wanted, held = _hashes(result), _hashes(source)
    order = np.argsort(held, kind="stable")
    first, last = (np.searchsorted(held[order], wanted, side) for side in ("left", "right"))
    by_hash = np.argsort(wanted, kind="stable")
    turn = np.empty(len(wanted), np.int64)
    turn[by_hash] = np.arange(len(wanted)) - np.searchsorted(wanted[by_hash], wanted[by_hash])
    found = last > first
    rows = np.empty(len(wanted), np.int64)
    rows[found] = origin.rows[order[(first + turn % np.maximum(last - first, 1))[found]]]
    rows[~found] = run.sources.new_rows(
        int((~found).sum()), Birth.RAW if found.any() else Birth.LOST
    )
    return rows


def fingerprints(table: Any) -> NDArray[np.uint64] | None:
    """A hash of each row's first columns. None if different patients could share one."""
    if dimensions(table) != 2 or not (is_frame(table) or isinstance(table, np.ndarray)):
        return None
    part = (
        table.iloc[:, :_MOST_COLUMNS].select_dtypes("number")
        if is_frame(table)
        else table[:, :_MOST_COLUMNS]
    )
    if not is_frame(part) and part.dtype.kind not in "iuf":
        return None
    values = part.to_numpy(float, na_value=np.nan) if is_frame(part) else np.asarray(part, float)
    hashes = _hashes(values)
    # Among distinct rows, so that the copies themselves do not make a column look coarse.
    sample = np.sort(values[np.unique(hashes[:_SAMPLE], return_index=True)[1]], axis=0)
    varied = ((np.diff(sample, axis=0) > 0).sum(axis=0) + 1) / max(len(sample), 1)
    is_fine = any((varied >= share).sum() >= columns for columns, share in _FINE_ENOUGH)
    if not is_fine and (chance := _chance_of_twins(sample)) * len(sample) ** 2 < _TWINS_BY_CHANCE:
        is_fine = chance * len(np.unique(hashes)) ** 2 < _TWINS_BY_CHANCE
    return hashes if is_fine and len(sample) >= _FEWEST_ROWS else None


def _chance_of_twins(sample: NDArray[np.float64]) -> float:
    """That two patients agree in every column with many values, were those independent."""
    counts = (np.unique(column, return_counts=True)[1] for column in sample.T)
    return math.prod(((e / e.sum()) ** 2).sum() for e in counts if len(e) >= _MANY_VALUES)


def checksum(table: Any) -> int | None:
    """Enough to see that an array or a data frame has been altered in place."""
    if not length(table) or not (is_pandas(table) or isinstance(table, np.ndarray)):
        return None
    step = 1 + len(table) // _SAMPLE
    sample = table.iloc[::step].to_numpy() if is_pandas(table) else table[::step]
    return hash(str(sample.tolist()) if sample.dtype.hasobject else sample.tobytes())


def _hashes(table: Any) -> NDArray[np.uint64]:
    if is_pandas(table):
        return np.asarray(sys.modules["pandas"].util.hash_pandas_object(table, index=False))
    if is_polars(table):
        return np.asarray(table.hash_rows() if has_columns(table) else table.hash())
    values = as_array(table).reshape(len(table), -1)
    if values.dtype.kind not in "biuf":
        return np.array([hash(tuple(row)) for row in values.tolist()]).view(np.uint64)
    bits = np.ascontiguousarray(values, dtype=float).view(np.uint64)
    weights = np.random.default_rng(0).integers(2**63, size=bits.shape[1], dtype=np.uint64)
    mixed = (bits ^ (bits >> np.uint64(32))) * (weights | np.uint64(1))
    return np.asarray((mixed ^ (mixed >> np.uint64(29))).sum(axis=1))
