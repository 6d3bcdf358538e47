import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import check_estimator

from radcheck.errors import InputError
from radcheck.reference.families import RIDGE_GRID, standard_models
from radcheck.reference.folds import make_folds
from radcheck.reference.leakage import leakage_experiment
from radcheck.reference.preprocessing import Preprocessor
from radcheck.reference.validation import compare_models, learning_curve, nested_cv

RNG = np.random.default_rng(0)
X = RNG.standard_normal((150, 12))
Y = X[:, :6].sum(axis=1) + RNG.logistic(size=150) > 0
FOLDS = make_folds(range(150), 3, stratify=Y, rng=0)


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(0, 2)), min_size=2), st.integers(2, 6))
def test_no_fold_is_empty_and_no_patient_is_split(rows, k):
    patient, y = np.array(rows).T
    if len(set(patient)) < k:
        with pytest.raises(InputError, match="more folds than groups"):
            make_folds(patient, k, stratify=y, rng=0)
    else:
        folds = make_folds(patient, k, stratify=y, rng=0)
        assert set(folds) == set(range(k))
        assert len(set(zip(patient, folds, strict=True))) == len(set(patient))


def test_folds_are_balanced_and_seeded():
    patient = np.repeat(np.arange(100), RNG.integers(1, 6, 100))
    folds = make_folds(patient, stratify=patient < 15, rng=0)
    assert np.ptp(pd.crosstab(folds, patient < 15).to_numpy(), axis=0).max() <= 2
    assert np.ptp(pd.crosstab(FOLDS, Y).to_numpy(), axis=0).max() <= 1
    assert (folds == make_folds(patient, stratify=patient < 15, rng=0)).all()
    assert (folds != make_folds(patient, stratify=patient < 15, rng=1)).any()


def test_a_control_in_two_matched_sets_ties_them_together():
    folds = make_folds(list("abcbdefg"), 3, matched_set=[1, 1, 2, 2, 3, 3, 4, 4], rng=0)
    assert [len(set(folds[part])) for part in (slice(4), slice(4, 6), slice(None))] == [1, 1, 3]


def test_the_preprocessor_is_a_scikit_learn_transformer():
    results = check_estimator(Preprocessor(), on_skip=None)
    assert sum(each["status"] == "passed" for each in results) > 30


def test_compare_models_against_cross_val_score():
    models = {name: standard_models()[name] for name in ("logistic", "knn11")}
    comparison = compare_models(models, pd.DataFrame(X), Y, FOLDS)
    for name, model in models.items():
        theirs = cross_val_score(model, X, Y, cv=PredefinedSplit(FOLDS), scoring="roc_auc")
        assert comparison.fold_aucs(name) == pytest.approx(theirs)
        assert comparison.to_frame()["fold_sd"][name] == pytest.approx(theirs.std(ddof=1))


def test_nested_cv_keeps_a_folds_labels_out_of_its_predictions():
    def run(y):
        return nested_cv(LogisticRegression(), RIDGE_GRID, X, y, FOLDS)

    before, after = run(Y), run(Y ^ (FOLDS == 0))
    assert after.predictions[FOLDS == 0] == pytest.approx(before.predictions[FOLDS == 0])
    assert after.chosen[1] != before.chosen[1]


def test_the_learning_curve_rises_to_the_full_fit():
    curve = learning_curve(
        LogisticRegression(), X, Y, FOLDS, patient=range(150), shares=[0.1, 1], rng=0
    )
    full = cross_val_score(LogisticRegression(), X, Y, cv=PredefinedSplit(FOLDS), scoring="roc_auc")
    assert curve.auc[1] == pytest.approx(full)
    assert curve.auc[0].mean() < full.mean() - 0.05
    assert curve.to_frame()["patients"].tolist() == pytest.approx([10, 100], abs=1)


def test_jobs_do_not_change_a_result():
    one, two = (leakage_experiment(p=50, replicates=4, rng=0, n_jobs=jobs) for jobs in (1, 2))
    assert one.leaky == pytest.approx(two.leaky)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: Preprocessor().fit(pd.DataFrame({"a": [1, 2], "flag": 0})),
            "'flag' of `X` is constant",
        ),
        (lambda: Preprocessor().fit([[1, np.nan], [2, np.nan]]), "'x1' of `X` is constant"),
        (lambda: make_folds(range(150), stratify=X[:, 0], rng=0), "Bin a continuous"),
        (lambda: compare_models({"m": LinearSVC()}, X, Y, FOLDS), "no probabilities"),
        (lambda: compare_models({}, X, Y, Y), "one class only"),
        (lambda: nested_cv(LogisticRegression(), {}, X, Y, FOLDS > 0), "at least 3 folds"),
        (
            lambda: learning_curve(None, X, Y, FOLDS, patient=np.arange(150) // 2, rng=0),
            "more than one",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
