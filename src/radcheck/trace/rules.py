"""What each kind of leakage is, what it does, and its repair."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Leak:
    finds: str
    consequence: str
    fix: str
    example: str
    """Python that leaks, after `EXAMPLE_SETUP`."""
    repair: str
    """The same analysis, done honestly."""


EXAMPLE_SETUP = """\
import numpy as np
import pandas as pd
from sklearn import feature_selection, metrics, model_selection, preprocessing
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

rng = np.random.default_rng(0)  # synthetic
X, y = rng.normal(size=(120, 30)), rng.integers(0, 2, 120)
train, test, model = np.arange(80), np.arange(80, 120), LogisticRegression()"""

_HOLD_OUT = "print(model.fit(X[train], y[train]).score(X[test], y[test]))"

LEAKS = {
    "leak-preprocessing": Leak(
        "Imputing, scaling, binning or encoding that was learned from held-out rows.",
        "Those rows help to transform themselves, which a new patient cannot do. If the step uses "
        "the outcome, the score can be far too high.",
        "Learn the step from the training rows and only apply it to the rest. With "
        "cross-validation, put it in a Pipeline.",
        f"X = (X - X.mean(axis=0)) / X.std(axis=0)\n{_HOLD_OUT}",
        f"X = (X - X[train].mean(axis=0)) / X[train].std(axis=0)\n{_HOLD_OUT}",
    ),
    "leak-selection": Leak(
        "Features that were screened on held-out rows.",
        "The score is too high, and can be high when there is nothing to learn.",
        "Screen within each training part, as a selector in a Pipeline does.",
        "X = feature_selection.SelectKBest(k=5).fit_transform(X, y)\n"
        "print(model_selection.cross_val_score(model, X, y))",
        "model = make_pipeline(feature_selection.SelectKBest(k=5), model)\n"
        "print(model_selection.cross_val_score(model, X, y))",
    ),
    "leak-resampling": Leak(
        "Oversampling or augmentation before the split.",
        "Copies or blends of a held-out row are in the training data, so remembering passes for "
        "predicting.",
        "Split first and resample the training rows alone, as an imbalanced-learn Pipeline does.",
        "more = np.r_[np.arange(120), np.flatnonzero(y)]\n"
        "print(model_selection.cross_val_score(model, X[more], y[more]))",
        f"train = np.r_[train, np.flatnonzero(y[train])]\n{_HOLD_OUT}",
    ),
    "leak-overlap": Leak(
        "The same rows train the model and test it.",
        "The model is tested on what it has learned.",
        "Score rows that the model was not fitted to. A refit on all rows is for use, not for "
        "scoring.",
        "print(model.fit(X, y).score(X[test], y[test]))",
        _HOLD_OUT,
    ),
    "leak-group": Leak(
        "One patient's rows on both sides of a split.",
        "The model can recognise the patient, so the score does not hold for new ones.",
        "Split by patient, as GroupKFold or GroupShuffleSplit does.",
        "data = pd.DataFrame(X).assign(patient=np.arange(120) % 30)\n"
        "print(model_selection.cross_val_score(model, data.drop(columns='patient'), y))",
        "data = pd.DataFrame(X).assign(patient=np.arange(120) % 30)\n"
        "patient, folds = data.pop('patient'), model_selection.GroupKFold()\n"
        "print(model_selection.cross_val_score(model, data, y, cv=folds, groups=patient))",
    ),
    "leak-future": Leak(
        "Values from later than the moment of prediction.",
        "They will not exist when the model is used.",
        "Build each feature from earlier rows only, and test on rows later than those that train.",
        "X = pd.DataFrame(X).rolling(5, center=True, "
        f"min_periods=1).mean().to_numpy()\n{_HOLD_OUT}",
        f"X = pd.DataFrame(X).rolling(5, min_periods=1).mean().to_numpy()\n{_HOLD_OUT}",
    ),
    "leak-tuning": Leak(
        "Settings that were chosen on the rows that give the reported score.",
        "The best of several noisy scores is too high.",
        "Cross-validate the whole search, or score its winner on rows that it never saw.",
        "search = model_selection.GridSearchCV(model, {'C': [0.01, 1]})\n"
        "print(search.fit(X, y).best_score_)",
        "search = model_selection.GridSearchCV(model, {'C': [0.01, 1]})\n"
        "print(model_selection.cross_val_score(search, X, y))",
    ),
    "leak-threshold": Leak(
        "A cut-off that was chosen on the rows that give the reported score.",
        "Sensitivity and specificity are both too high.",
        "Choose the cut-off on the training rows, or from the costs of the two errors.",
        "risk = model.fit(X[train], y[train]).predict_proba(X)[:, 1]\n"
        "false, true, cuts = metrics.roc_curve(y[test], risk[test])\n"
        "print(metrics.recall_score(y[test], risk[test] >= cuts[np.argmax(true - false)]))",
        "risk = model.fit(X[train], y[train]).predict_proba(X)[:, 1]\n"
        "false, true, cuts = metrics.roc_curve(y[train], risk[train])\n"
        "print(metrics.recall_score(y[test], risk[test] >= cuts[np.argmax(true - false)]))",
    ),
    "leak-test-reuse": Leak(
        "A model, seed or split that was picked by the score that is reported.",
        "The held-out rows have become validation rows, and the winner's score is too high.",
        "Pick on validation rows and score the winner once on others, or report every candidate "
        "and pick none.",
        "models = [LogisticRegression(C=C).fit(X[train], y[train]) for C in (0.01, 1, 100)]\n"
        "print(max(each.score(X[test], y[test]) for each in models))",
        "models = [LogisticRegression(C=C).fit(X[:50], y[:50]) for C in (0.01, 1, 100)]\n"
        "best = max(models, key=lambda each: each.score(X[50:80], y[50:80]))\n"
        "print(best.score(X[test], y[test]))",
    ),
}
