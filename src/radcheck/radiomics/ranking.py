"""Rank the features of a study's own tables by robustness, and test whether that helps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from radcheck.errors import InputError, some
from radcheck.findings import ShownInNotebooks
from radcheck.radiomics.feature_tables import FeatureTable, Source, features_among
from radcheck.radiomics.pairs import pair_rows, subjects_of
from radcheck.reference import robustness
from radcheck.reference.arrays import Flags, Floats, number
from radcheck.reference.parallel import Progress
from radcheck.reference.robustness.variability import THRESHOLD, spread

WINDOW = (40, 60)
_FEWEST_PAIRS, _FEATURES_IN_A_MODEL = 3, 9


@dataclass(frozen=True, repr=False)
class Ranking(ShownInNotebooks):
    table: pd.DataFrame
    """A row for each feature, the most robust first."""
    measure: str
    """What they are ranked by: cmv, or with no phantom, iwv."""
    threshold: float
    unranked: Mapping[str, str]
    """Each feature that has no score, and why."""
    left_out: Mapping[str, tuple[int, ...]]
    """Rows, by position from 1, under the reason that they were not used in full."""
    counts: Mapping[str, int]
    not_features: tuple[str, ...] = ()
    evaluation: robustness.Evaluation | None = None
    not_evaluated: str = ""
    inputs: tuple[str, ...] = ()

    @property
    def robust(self) -> list[str]:
        return list(self.table.index[self.table["robust"]])

    def to_frame(self) -> pd.DataFrame:
        """With the unranked features last."""
        frame = self.table.reindex([*self.table.index, *self.unranked])
        return frame.assign(unranked=pd.Series(self.unranked, dtype=object))

    def __repr__(self) -> str:
        within = f"{len(self.robust)} of {len(self.table)} features"
        return f"Ranking({within} have {self.measure} <= {self.threshold:g})"


def rank_features(
    clinical: Source,
    *,
    subject: str,
    subject_pattern: str | None = None,
    side: str | None = None,
    second: Source | None = None,
    phantom: Source | None = None,
    where: Mapping[str, Any] | None = None,
    features: Sequence[str] = (),
    thickness: str | None = None,
    window: tuple[float, float] = WINDOW,
    settings: Sequence[str] = (),
    threshold: float = THRESHOLD,
    resamples: int = 1000,
    cases: Source | None = None,
    outcome: str | None = None,
    case_level: str | None = None,
    matched_set: str | None = None,
    shuffles: int = 199,
    seed: int = 0,
    progress: Progress | None = None,
) -> Ranking:
    """`clinical` has two rows a subject, or one with the other in `second`.

    The other names are columns, and are described with the command in docs/robustness.md.
    """
    features, settings = (
        [each] if isinstance(each, str) else each for each in (features, settings)
    )
    if number("threshold", threshold) <= 0 or not window[0] < window[1]:
        raise InputError("The threshold must be positive, and the window run from low to high.")
    for problem, is_so in {
        "The cases and their outcome go together": (cases is None) != (outcome is None),
        "Matched sets and a case level need the cases": cases is None
        and (matched_set or case_level),
        "Settings need a phantom": settings and phantom is None,
        "A window needs the thickness": tuple(window) != WINDOW and not thickness,
    }.items():
        if is_so:
            raise InputError(f"{problem}.")
    where = where or {}
    sources = {"clinical": clinical, "second": second, "phantom": phantom, "cases": cases}
    tables = {
        k: FeatureTable.read(k, each, where) for k, each in sources.items() if each is not None
    }
    for name in filter(None, [*where, side]):
        tables["clinical"].column(name)
    roles = [subject, side, thickness, outcome, matched_set, *settings, *where]
    numeric = tables["clinical"].candidates(roles)
    names, unranked = _in_every_table(features_among(numeric, features), tables, roles, features)

    left_out: dict[str, Any] = {}
    for key, each in tables.items():
        is_empty = np.asarray(np.isnan(each.values(names)).all(axis=1))
        left_out[f"{each.name}: no feature has a value"] = each.rows[is_empty]
        tables[key] = each.only(~is_empty)
    people = [tables[key] for key in ("clinical", "second") if key in tables]
    positions = np.concatenate([each.rows for each in people])
    origin = np.repeat(np.arange(len(people)), [len(each.rows) for each in people])
    sides = origin.astype(str) if people[1:] else people[0].texts(side) if side else None
    rows = pair_rows(
        [who for each in people for who in subjects_of(each, subject, subject_pattern)],
        None if sides is None else np.char.lower(sides).tolist(),
        positions,
    )
    in_window = np.ones(len(positions), bool)
    if thickness:
        depth = np.concatenate([each.numbers(thickness) for each in people])
        in_window = (depth >= window[0]) & (depth <= window[1])
    counted = np.r_[in_window, False][rows]
    rows, counted = rows[counted.any(axis=1)], counted[counted.any(axis=1)]
    is_whole = np.asarray((rows >= 0).all(axis=1))
    if is_whole.sum() < _FEWEST_PAIRS:
        advice = (
            f"Is {thickness} in mm?"
            if not len(rows)
            else "Are their ids written alike? See also --subject-pattern."
        )
        raise InputError(f"Only {is_whole.sum()} subjects have a pair of rows to compare. {advice}")
    alone = rows[~is_whole].max(axis=1)
    for at, each in enumerate(people):
        why = f"{each.name}: the subject's other row is absent, so it counts only in the spread"
        left_out[why] = positions[alone[origin[alone] == at]]
    if "phantom" in tables:
        tables["phantom"], outside = _at_clinical_settings(
            tables["phantom"], people, in_window, settings
        )
        left_out[f"{tables['phantom'].name}: its settings are outside the clinical range"] = outside

    values = {key: each.values(names) for key, each in tables.items()}
    images = np.vstack([values[key] for key in ("clinical", "second") if key in values])
    unranked |= _unusable(names, tables, values, images[in_window])
    is_copied = (images[rows[is_whole, 0]] == images[rows[is_whole, 1]]).all(axis=0)
    if is_copied.all() or (
        phantom is not None and not (np.ptp(values["phantom"], axis=0) > 0).any()
    ):
        raise InputError(
            f"The {'pairs' if is_copied.all() else 'phantom images'} are exact copies."
        )
    for at in np.flatnonzero(is_copied).tolist() if phantom is None else ():
        # As a subject's age or outcome is, which would otherwise rank first.
        unranked.setdefault(names[at], "it is the same in both rows of every pair")
    if not (usable := [at for at, name in enumerate(names) if name not in unranked]):
        raise InputError(f"No feature can be ranked. {names[0]}: {unranked[names[0]]}.")
    names, images = [names[at] for at in usable], images[:, usable]
    table = robustness.variation_with_intervals(
        names,
        np.vstack([images, np.full(len(names), np.nan)])[rows],
        counted,
        values["phantom"][:, usable] if "phantom" in values else None,
        resamples=resamples,
        rng=seed,
        progress=progress,
    )
    measure = "cmv" if "phantom" in values else "iwv"
    pruned = robustness.prune(pd.DataFrame(images, columns=names))
    kept = table[measure].drop(list(pruned))
    classes = robustness.robustness_classes(kept) if len(kept) >= 4 else {}
    table["robust"] = table[measure] <= threshold
    table["class"] = pd.Series(
        {n: c for c, members in classes.items() for n in members}, dtype=object
    )
    table["pruned"] = pd.Series(pruned, dtype=object)

    evaluation, not_evaluated = None, "Give a case-control table with --cases and --outcome."
    if outcome and len(kept) < 4 * _FEATURES_IN_A_MODEL:
        not_evaluated = (
            f"It needs {4 * _FEATURES_IN_A_MODEL} features after pruning, not {len(kept)}."
        )
    elif outcome:
        # In an order of their own, so that the file's does not choose the folds.
        order = np.lexsort(values["cases"][:, usable].T)
        X = pd.DataFrame(values["cases"][order][:, usable], columns=names)
        y, sets = _outcomes(
            tables["cases"].only(order), outcome, case_level, matched_set, subject, subject_pattern
        )
        evaluation, not_evaluated = (
            robustness.evaluate_classes(
                X, y, classes, matched_set=sets, shuffles=shuffles, rng=seed, progress=progress
            ),
            "",
        )
    counts = {
        "images": len(images),
        **({"images_in_window": int(in_window.sum())} if thickness else {}),
        "pairs": int(is_whole.sum()),
    }
    counts |= {f"{key}_rows": len(values[key]) for key in ("phantom", "cases") if key in values}
    return Ranking(
        table=table.sort_index().sort_values(measure, kind="stable"),
        measure=measure,
        threshold=threshold,
        unranked=dict(sorted(unranked.items())),
        left_out={why: tuple(sorted((at + 1).tolist())) for why, at in left_out.items() if len(at)},
        counts=counts,
        not_features=tuple(sorted(set(numeric) - set(names) - set(unranked))),
        evaluation=evaluation,
        not_evaluated=not_evaluated,
        inputs=tuple(each.table.file for each in tables.values() if each.table.file),
    )


def _in_every_table(
    names: list[str],
    tables: dict[str, FeatureTable],
    roles: list[str | None],
    patterns: Sequence[str],
) -> tuple[list[str], dict[str, str]]:
    unmatched: dict[str, str] = {}
    for each in tables.values():
        unmatched |= dict.fromkeys(set(names) - set(each.table.names), f"it is not in {each.name}")
        theirs = [] if patterns else features_among(each.candidates(roles), ())
        extra = set(theirs) - set(tables["clinical"].table.names)
        unmatched |= dict.fromkeys(extra, f"it is not in {tables['clinical'].name}")
    if not (shared := sorted(set(names) - set(unmatched))):
        raise InputError(
            f"No feature is in every table. Unmatched: {some(sorted(unmatched), 4) or 'none'}."
        )
    return shared, unmatched


def _at_clinical_settings(
    phantom: FeatureTable, people: list[FeatureTable], in_window: Flags, settings: Sequence[str]
) -> tuple[FeatureTable, Any]:
    within = np.ones(len(phantom.rows), bool)
    for name in settings:
        used, own = (
            np.concatenate([each.numbers(name) for each in people])[in_window],
            phantom.numbers(name),
        )
        within &= (own >= used.min()) & (own <= used.max())
    if within.sum() < 2:
        scope = f" within the clinical range of {some(settings)}" if settings else ""
        raise InputError(f"{phantom.name} needs two images{scope}, and has {within.sum()}.")
    return phantom.only(within), phantom.rows[~within]


def _unusable(
    names: list[str], tables: dict[str, FeatureTable], values: dict[str, Floats], clinical: Floats
) -> dict[str, str]:
    flat = np.isnan(spread(clinical.T))
    found = {names[at]: "it has no clinical spread" for at in np.flatnonzero(flat)}
    for key, each in tables.items():
        gaps = np.isnan(values[key])
        for at in np.flatnonzero(gaps.any(axis=0)):
            row = each.rows[gaps[:, at].argmax()] + 1
            found[names[at]] = f"it is not a number in row {row} of {each.name}"
    return found


def _outcomes(
    cases: FeatureTable,
    outcome: str,
    case_level: str | None,
    matched_set: str | None,
    subject: str,
    pattern: str | None,
) -> tuple[Flags, Any]:
    if cases.has(subject):
        is_first = ~pd.Series(subjects_of(cases, subject, pattern)).duplicated().to_numpy()
        cases.require(subject, is_first, "different in each row (average a subject's images)")
    texts = np.char.lower(cases.filled_in(outcome))
    positive = {str(case_level).lower()} if case_level else {"1", "1.0", "true", "yes", "case"}
    y = np.isin(texts, list(positive))
    if len(set(texts)) != 2 or y.all() or not y.any() or (not case_level and "2" in texts):
        raise InputError(f"{outcome} must take two values. Name the cases' with --case-level.")
    if matched_set is None:
        return y, None
    return y, cases.filled_in(matched_set)
