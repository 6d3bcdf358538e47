"""Honest estimates of performance for scikit-learn models, on folds that you can inspect."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, PredefinedSplit

from radcheck.errors import InputError
from radcheck.reference.arrays import (
    Floats,
    Frozen,
    Integers,
    Seed,
    data_frame,
    labels,
    paired,
    probabilities,
    two_classes,
    vector,
)
from radcheck.reference.calibration import brier, brier_skill
from radcheck.reference.discrimination import auc, fold_aucs, two_class_folds
from radcheck.reference.parallel import Progress, run_each

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class ModelComparison(Frozen):
    y: Floats
    folds: Integers
    predictions: Mapping[str, Floats]
    """Each model's out-of-fold probability of class 1."""

    def fold_aucs(self, name: str) -> Floats:
        return fold_aucs(self.y, self.predictions[name], self.folds)

    def to_frame(self) -> pd.DataFrame:
        """Folds share training rows, so their spread describes and is not a standard error."""
        each = [(self.fold_aucs(name), p) for name, p in self.predictions.items()]
        columns = {
            "mean_fold_auc": [aucs.mean() for aucs, _ in each],
            "fold_sd": [aucs.std(ddof=1) for aucs, _ in each],
            "lowest": [aucs.min() for aucs, _ in each],
            "highest": [aucs.max() for aucs, _ in each],
            "pooled_auc": [auc(self.y, p) for _, p in each],
            "brier": [brier(self.y, p) for _, p in each],
            "skill": [brier_skill(self.y, p) for _, p in each],
        }
        return data_frame(columns, list(self.predictions))

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.3f}".format)


def compare_models(
    models: Mapping[str, Any],
    X: ArrayLike,
    y: ArrayLike,
    folds: ArrayLike,
    *,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> ModelComparison:
    """Cross-validate classifiers on the same folds. Put every fitted step inside each model."""
    paired(X=X, y=y, folds=folds)
    outcome, fold_of = two_classes("y", y).astype(float), _fold_numbers(folds, 2)
    two_class_folds(outcome, folds)  # Refuses a fold of one class before any work is done.
    for name, model in models.items():
        if not hasattr(model, "predict_proba"):
            raise InputError(f"Model {name!r} gives no probabilities. Use CalibratedClassifierCV.")

    def held_out(job: tuple[str, int]) -> Floats:
        test = fold_of == job[1]
        return _predict(clone(models[job[0]]).fit(_rows(X, ~test), outcome[~test]), _rows(X, test))

    jobs = [(name, fold) for name in models for fold in range(fold_of.max() + 1)]
    predictions = {name: np.empty(len(outcome)) for name in models}
    for (name, fold), p in zip(jobs, run_each(held_out, jobs, n_jobs, progress), strict=True):
        predictions[name][fold_of == fold] = p
    return ModelComparison(outcome, fold_of, predictions)


@dataclass(frozen=True, repr=False, eq=False)
class NestedValidation(Frozen):
    predictions: Floats
    """Out of fold: the probability of class 1, or a regressor's prediction."""
    chosen: tuple[dict[str, Any], ...]
    """Each outer fold's settings. If they vary widely, the data do not determine them."""

    def __repr__(self) -> str:
        return f"NestedValidation({len(self.predictions)} rows, chose {list(self.chosen)})"


def nested_cv(
    model: Any,
    grid: Mapping[str, Sequence[Any]],
    X: ArrayLike,
    y: ArrayLike,
    folds: ArrayLike,
    *,
    scoring: str | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> NestedValidation:
    """For each fold, choose from `grid` by cross-validating over the other folds, refit, predict.

    The inner folds are the remaining outer ones, so they keep patients together too. `scoring` is
    scikit-learn's; by default, log loss for a classifier and squared error otherwise.
    """
    paired(X=X, y=y, folds=folds)
    classifies, fold_of = is_classifier(model), _fold_numbers(folds, 3)
    outcome = two_classes("y", y).astype(float) if classifies else vector("y", y)
    if classifies:
        two_class_folds(outcome, folds)
    scoring = scoring or ("neg_log_loss" if classifies else "neg_mean_squared_error")

    def held_out(fold: int) -> tuple[Floats, dict[str, Any]]:
        test, inner = fold_of == fold, PredefinedSplit(fold_of[fold_of != fold])
        search = GridSearchCV(model, dict(grid), scoring=scoring, cv=inner, error_score="raise")
        search.fit(_rows(X, ~test), outcome[~test])
        return _predict(search.best_estimator_, _rows(X, test)), search.best_params_

    results = run_each(held_out, range(fold_of.max() + 1), n_jobs, progress)
    predictions = np.empty(len(outcome))
    for fold, (p, _) in enumerate(results):
        predictions[fold_of == fold] = p
    return NestedValidation(predictions, tuple(settings for _, settings in results))


@dataclass(frozen=True, repr=False, eq=False)
class LearningCurve(Frozen):
    """A row for each share of the training patients, and a column for each fold."""

    patients: Floats
    auc: Floats

    def to_frame(self) -> pd.DataFrame:
        spread = {"auc": self.auc.mean(axis=1), "fold_sd": self.auc.std(axis=1, ddof=1)}
        return data_frame({"patients": self.patients.mean(axis=1), **spread})

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.3f}".format)


def learning_curve(
    model: Any,
    X: ArrayLike,
    y: ArrayLike,
    folds: ArrayLike,
    *,
    patient: ArrayLike,
    shares: ArrayLike = (0.25, 0.5, 0.75, 1.0),
    rng: Seed,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> LearningCurve:
    """Held-out AUC as training patients are added. Still rising, it says that recruiting would
    help.

    scikit-learn's own adds rows, which would credit more slices as more patients.
    """
    paired(X=X, y=y, folds=folds, patient=patient)
    outcome, fold_of = two_classes("y", y).astype(float), _fold_numbers(folds, 2)
    two_class_folds(outcome, folds)
    who, shares = labels("patient", patient)[1], probabilities("shares", vector("shares", shares))
    if len(np.unique(who * len(who) + fold_of)) > who.max() + 1:
        raise InputError("A patient is in more than one of the `folds`. Use make_folds.")
    turn, is_case = (
        np.random.default_rng(rng).permutation(who.max() + 1),
        np.bincount(who, outcome) > 0,
    )

    def held_out(job: tuple[float, int]) -> tuple[int, float]:
        test, pool = fold_of == job[1], np.unique(who[fold_of != job[1]])
        pool = pool[np.argsort(turn[pool])]
        by_class = (pool[is_case[pool] == each] for each in (False, True))
        chosen = np.concatenate([own[: max(1, round(job[0] * len(own)))] for own in by_class])
        train = np.isin(who, chosen)
        fitted = clone(model).fit(_rows(X, train), outcome[train])
        return len(chosen), auc(outcome[test], _predict(fitted, _rows(X, test)))

    jobs = [(share, fold) for share in shares for fold in range(fold_of.max() + 1)]
    results = np.reshape(run_each(held_out, jobs, n_jobs, progress), (len(shares), -1, 2))
    return LearningCurve(results[..., 0], results[..., 1])


def _fold_numbers(folds: ArrayLike, fewest: int) -> Integers:
    names, fold_of = labels("folds", folds)
    if len(names) < fewest:
        raise InputError(f"`folds` must give each row one of at least {fewest} folds.")
    return fold_of


def _rows(X: Any, chosen: Any) -> Any:
    return X.iloc[chosen] if hasattr(X, "iloc") else np.asarray(X)[chosen]


def _predict(model: Any, X: Any) -> Floats:
    return np.asarray(
        model.predict_proba(X)[:, 1] if is_classifier(model) else model.predict(X), float
    )
