import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import special, stats
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from radcheck.errors import InputError
from radcheck.reference.bootstrap import bootstrap
from radcheck.reference.calibration import brier, brier_skill, calibration
from radcheck.reference.discrimination import (
    auc,
    bootstrap_auc,
    compare_auc,
    delong,
    operating_points,
)
from radcheck.reference.families import logistic
from radcheck.reference.utility import net_benefit, predictive_values
from radcheck.strategies import scored_outcomes

from support import r_case

RNG = np.random.default_rng(0)
P = RNG.uniform(0.05, 0.95, 300).round(2)
Y = RNG.random(300) < P


@given(scored_outcomes())
def test_curves_against_scikit_learn(data):
    points = operating_points(*data)
    false_rate, true_rate, _ = metrics.roc_curve(*data, drop_intermediate=False)
    assert points.sensitivity == pytest.approx(true_rate[1:])
    assert 1 - points.specificity == pytest.approx(false_rate[1:])
    assert points.precision == pytest.approx(metrics.precision_recall_curve(*data)[0][-2::-1])


def test_delong_by_hand():
    # The cases outscore 1/2 and 1 of the controls, and the controls are outscored by 1 and 1/2.
    result = delong([0, 0, 1, 1], [1, 3, 2, 4])
    assert (result.value, result.se**2, result.upper) == pytest.approx((0.75, 0.125, 1))


@pytest.mark.parametrize(("one", "other"), [("s100b", "ndka"), ("s100b", "wfns"), ("ndka", "wfns")])
def test_delong_against_proc(one, other):
    for name in (one, other):
        expected, data, same = r_case(f"aSAH.delong_{name}")
        ours = delong(data["poor"], data[name])
        same(
            [ours.value, ours.se**2, ours.lower, ours.upper],
            [expected["auc"], expected["var"], *expected["ci"]],
        )
    expected, data, same = r_case(f"aSAH.delong_{one}_vs_{other}")
    test = compare_auc(data["poor"], data[one], data[other])
    same([test.z, test.p], [expected["z"], expected["p"]])
    same([test.difference.lower, test.difference.upper], expected["ci_difference"])


@pytest.mark.parametrize("patient", [None, np.arange(300) % 70])
def test_the_fast_bootstrap_equals_resampling(patient):
    who = np.arange(300) if patient is None else patient
    draws = []
    for drawn in np.random.default_rng(1).integers(who.max() + 1, size=(200, who.max() + 1)):
        draws.append(
            metrics.roc_auc_score(Y, P, sample_weight=np.bincount(drawn, minlength=300)[who])
        )
    ours = bootstrap_auc(Y, P, patient=patient, resamples=200, rng=1)
    assert ours.value == pytest.approx(metrics.roc_auc_score(Y, P))
    assert [ours.lower, ours.upper] == pytest.approx(np.quantile(draws, [0.025, 0.975]))


def test_copies_of_a_patient_add_no_precision():
    values, steps = RNG.standard_normal(50), []
    rows = np.repeat(np.arange(50), 20)
    result = bootstrap(
        np.mean, values[rows], patient=rows, rng=0, progress=lambda *done: steps.append(done)
    )
    assert result.se == pytest.approx(stats.sem(values, ddof=0), rel=0.06)
    assert steps[-1] == (len(steps), len(steps))
    assert bootstrap(np.mean, values[rows], patient=rows, rng=0, n_jobs=2) == result


def test_calibration():
    overconfident = special.expit(2 * special.logit(P) + 0.5)
    result, logit = calibration(Y, overconfident, bins=4), special.logit(overconfident)
    line = logistic().fit(logit[:, None], Y)
    assert result.slope.value == pytest.approx(line.coef_[0, 0], rel=1e-5)
    assert result.slope.lower < 0.5 < result.slope.upper
    assert special.expit(logit + result.intercept.value).mean() == pytest.approx(Y.mean())
    wilson = proportion_confint(result.observed * result.rows, result.rows, method="wilson")
    assert np.array([result.lower, result.upper]) == pytest.approx(np.array(wilson))
    pd.testing.assert_frame_equal(
        calibration(Y[::-1], overconfident[::-1], bins=4).to_frame(), result.to_frame()
    )


def test_skill_against_another_prevalence():
    assert brier_skill([0, 1], [0.25, 0.75], prevalence=0.0) == 1 - 0.0625 / 0.5


def test_net_benefit_by_hand():
    curve = net_benefit([0, 0, 0, 0, 1, 1], [0.05, 0.6, 0.6, 0.6, 0.2, 0.95], [0.1, 0.5, 0.8])
    assert curve.model == pytest.approx([(2 - 3 / 9) / 6, (1 - 3) / 6, 1 / 6])
    assert curve.winning_ranges == ((0.05, 0.2), (0.6, 0.95))


@given(scored_outcomes())
def test_the_winning_ranges_are_the_thresholds_that_win(data):
    thresholds = (np.arange(997) + 0.4142) / 997
    curve, inside = net_benefit(*data, thresholds), np.zeros(997, dtype=bool)
    for low, high in curve.winning_ranges:
        inside |= (low < thresholds) & (thresholds < high)
    assert (curve.wins == inside).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: brier([0, 1], [0.5, 1.2]), r"`p` is outside \[0, 1\]"),
        (lambda: brier([0, 1], [0.5]), "lengths differ"),
        (lambda: brier_skill([1, 1], [0.5, 1]), "one class"),
        (lambda: auc(pd.Series([0, 1]), pd.Series([1, 2], [1, 0])), "different indexes"),
        (lambda: delong([0, 1, 1], [1, 2, 3]), "two rows of each class"),
        (lambda: bootstrap_auc([1, 0, 0, 0], [4, 3, 2, 1], rng=0), "too few events"),
        (lambda: calibration([0, 1], [0, 0.5]), "exactly 0 or 1"),
        (lambda: calibration([0, 1], [0.5, 0.5]), "constant"),
        (lambda: net_benefit(Y, P, [1]), "`thresholds`"),
        (lambda: predictive_values(80, 90, 0.1), "`sensitivity` is outside"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()
