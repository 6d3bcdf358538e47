"""Hypothesis strategies for testing your own code on what clinical data really look like."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from radcheck.errors import InputError, unknown
from radcheck.reference.arrays import Floats, Integers
from radcheck.simulate.designs import design_with_condition
from radcheck.simulate.faults import PLANTERS, Planted, clean_cohort, faulty_cohort

_SEEDS = st.integers(0, 2**32 - 1)


class FollowUp(NamedTuple):
    time: Floats
    cause: Integers
    """0 for censored. With one cause, this is the event flag."""


class Scored(NamedTuple):
    y: Integers
    p: Floats


class FaultyRecords(NamedTuple):
    frame: pd.DataFrame
    """Synthetic text cells. The id is `patient` and the outcome `relapse`."""
    rule: str
    planted: Planted


def survival_data(
    *, causes: int = 1, min_size: int = 1, max_size: int = 30
) -> st.SearchStrategy[FollowUp]:
    """Follow-up full of ties, with time 0, and sometimes with no events at all."""
    patient = st.tuples(st.integers(0, 8), st.integers(0, causes))
    drawn = st.lists(patient, min_size=max(min_size, 1), max_size=max_size).map(np.array)
    return drawn.map(lambda rows: FollowUp(rows[:, 0].astype(float), rows[:, 1]))


def scored_outcomes(*, max_size: int = 30) -> st.SearchStrategy[Scored]:
    """Both classes, with probabilities that tie often and include 0 and 1."""
    tenths = st.integers(0, 10)
    others = st.lists(st.tuples(st.integers(0, 1), tenths), max_size=max_size - 2)
    drawn = st.builds(lambda a, b, rest: [(0, a), (1, b), *rest], tenths, tenths, others)
    rows = drawn.flatmap(st.permutations).map(np.array)
    return rows.map(lambda rows: Scored(rows[:, 0], rows[:, 1] / 10))


def designs(
    condition_number: float, *, max_rows: int = 40, max_columns: int = 8
) -> st.SearchStrategy[Floats]:
    """Matrices of full column rank with exactly this condition number."""
    if not (condition_number >= 1 and max_rows > max_columns >= 2):
        raise InputError("Designs need a condition number of 1 or more, and rows > columns ≥ 2.")
    return st.integers(2, max_columns).flatmap(
        lambda p: st.builds(
            design_with_condition,
            st.integers(p + 1, max_rows),
            st.just(p),
            st.just(condition_number),
            _SEEDS,
        )
    )


def faulty_records(*rules: str) -> st.SearchStrategy[FaultyRecords]:
    """A table with one pathology planted: one that these audit rules find, or any.

    Its id is `patient` and its outcome `relapse`. Faults that need other settings to be seen come
    from `radcheck.simulate.faults.faulty_cohort`.
    """
    plain = clean_cohort(rng=0).study
    options = [rule for rule in PLANTERS if faulty_cohort(rule, rng=0)[0].study == plain]
    for rule in rules:
        if rule not in options:
            raise unknown("pathology", rule, options)

    def build(rule: str, seed: int) -> FaultyRecords:
        cohort, planted = faulty_cohort(rule, rng=seed)
        return FaultyRecords(cohort.data.astype(str).mask(cohort.data.isna(), ""), rule, planted)

    return st.builds(build, st.sampled_from(rules or sorted(options)), _SEEDS)
