"""Times that differ by rounding, strata of several columns, and weights in the log-rank test."""

from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest

from radcheck.errors import InputError
from radcheck.reference import survival
from radcheck.reference.endpoint import build_endpoint

RNG = np.random.default_rng(0)
DAYS, CAUSE, X = RNG.integers(2, 12, 80), RNG.integers(0, 3, 80), RNG.normal(size=80)
EVENT, GROUP, (SITE, SEX) = CAUSE > 0, RNG.integers(0, 3, 80), RNG.integers(0, 2, (2, 80))
ENTRY, EXPOSED_AT = RNG.integers(0, DAYS), np.where(SEX, RNG.integers(0, 12, 80), np.nan)


def read_curve(clock):
    fit = survival.kaplan_meier(clock(DAYS), EVENT, entry=clock(ENTRY))
    at = clock(np.tile(np.arange(13), 4))
    mean = fit.restricted_mean(clock(11)).value / clock(1)
    return [*fit.at(at), *fit.se_at(at), *fit.at_risk_at(at), mean]


def fit_rows(rows):
    fit = survival.cox(rows.time, rows.event, rows.exposed, entry=rows.entry)
    return [*fit.coef, *rows.patient, *rows.exposed]


def endpoint(clock):
    events = {kind: pd.Series(clock(DAYS)) for kind in ("relapse", "death")}
    built = build_endpoint(range(80), events, pd.Series(), minimum_follow_up=clock(5))
    return [*(built.kind == "relapse"), *(built.status == "kept")]


# Each takes a function that turns days into the unit under test.
TAKE_TIMES = [
    read_curve,
    endpoint,
    lambda clock: survival.nelson_aalen(clock(DAYS), EVENT).at(clock(DAYS)),
    lambda clock: survival.cumulative_incidence(clock(DAYS), CAUSE).at(clock(DAYS)),
    lambda clock: survival.censoring_weights(clock(DAYS), EVENT, horizon=clock(6)),
    lambda clock: astuple(survival.concordance(clock(DAYS), EVENT, X, horizon=clock(6))),
    lambda clock: survival.cox(clock(DAYS), EVENT, X).predict_survival([0], clock(DAYS)).survival,
    lambda clock: survival.fine_gray(clock(DAYS), CAUSE, X).coef,
    lambda clock: fit_rows(survival.landmark(clock(DAYS), EVENT, clock(EXPOSED_AT), clock(4))),
    lambda clock: fit_rows(survival.time_varying_exposure(clock(DAYS), EVENT, clock(EXPOSED_AT))),
]


@pytest.mark.parametrize("unit", [1e-12, 1 / 365.25, 1e12])
@pytest.mark.parametrize("analysis", TAKE_TIMES)
def test_neither_rounding_nor_the_unit_of_time_changes_a_result(analysis, unit):
    rng = np.random.default_rng(1)

    def rounded(days):
        return days * unit * (1 + rng.uniform(-1e-9, 1e-9, np.shape(days)))

    np.testing.assert_allclose(analysis(rounded), analysis(lambda days: days), rtol=1e-7)


def test_close_times_stay_distinct_and_a_run_of_closer_ones_is_one_time():
    steps, event = np.arange(10), np.ones(10)
    assert len(survival.kaplan_meier(1 + steps * 1e-7, event).times) == 10
    assert survival.kaplan_meier(1 + steps * 1e-8, event).times.tolist() == [1]


def test_an_entry_tied_with_its_exit_is_refused():
    with pytest.raises(InputError, match="`entry` is not before `time`"):
        survival.kaplan_meier([1, 2], [1, 1], entry=[1 - 1e-10, 0])


@pytest.mark.parametrize(
    "statistic",
    [
        lambda strata: survival.cox(DAYS, EVENT, X, strata=strata).loglik,
        lambda strata: survival.cause_specific_cox(DAYS, CAUSE, X, strata=strata).loglik,
        lambda strata: survival.logrank(DAYS, EVENT, GROUP, strata=strata).statistic,
        lambda strata: survival.gray_test(DAYS, CAUSE, GROUP, strata=strata).statistic,
        lambda strata: survival.concordance(DAYS, EVENT, X, strata=strata).value,
    ],
)
def test_strata_may_be_several_columns(statistic):
    frame = pd.DataFrame({"site": np.array(["a", "b"])[SITE], "sex": SEX})
    forms = [
        frame,
        frame.to_numpy(),
        frame.set_axis(["same", "same"], axis=1),
        [frame["site"], SEX],
        (list(SITE), list(SEX), list(SEX)),
        pd.Series(zip(SITE, SEX, strict=True)),
    ]
    assert list(map(statistic, forms)) == pytest.approx([statistic(2 * SITE + SEX)] * len(forms))
    for strata, message in (
        ([SITE, SEX[1:]], r"`strata\[1\]` has 79"),
        ([frame["site"], frame["sex"][::-1]], "different indexes"),
        (frame.assign(sex=EXPOSED_AT), r"`strata\['sex'\]` is missing"),
        (frame[[]], "no columns"),
    ):
        with pytest.raises(InputError, match=message):
            statistic(strata)


@pytest.mark.parametrize("rho", [0, 1])
def test_weights_in_the_logrank_test(rho):
    def statistic(rows, weights):
        options = {"entry": ENTRY[rows], "strata": SITE[rows], "weights": weights, "rho": rho}
        return survival.logrank(DAYS[rows], EVENT[rows], GROUP[rows], **options).statistic

    rows, copies = np.arange(80), 1 + np.arange(80) % 3
    assert statistic(rows, copies) == pytest.approx(statistic(rows.repeat(copies), None))
    sampled = [statistic(rows, np.exp(X) * scale) for scale in (1e-14, 1, 1e9)]
    assert sampled == pytest.approx([sampled[1]] * 3)
