"""Small inputs on which some popular library is wrong, with R's answer."""

from types import SimpleNamespace

import numpy as np
import pytest

from radcheck.errors import InputError
from radcheck.reference.survival import (
    concordance,
    cox,
    cumulative_incidence,
    fine_gray,
    kaplan_meier,
    logrank,
    nelson_aalen,
)

from support import shared_json


def hazard_at_mean_x(fit, x, time):
    return -np.log(fit.predict_survival([np.mean(x)], time).survival.item())


def median_incidence(fit):
    return fit.times[fit.incidence >= 0.5][0]


OURS = {
    "km-default-ci": lambda d: kaplan_meier(d.t, d.e).limits_at(4)[0],
    "km-se-unit-weights": lambda d: kaplan_meier(d.t, d.e, weights=np.ones(14)).se_at(7),
    "km-median-at-half": lambda d: kaplan_meier(d.t, d.e).median.value,
    "nelson-aalen-ties": lambda d: nelson_aalen(d.t, d.e).hazard[-1],
    "rmst-variance": lambda d: kaplan_meier(d.t, d.e).restricted_mean(6).se ** 2,
    "logrank-fh-time-zero": lambda d: logrank(d.t, d.e, d.g, rho=1).statistic,
    "logrank-strata-entry": lambda d: logrank(d.t, d.e, d.g, strata=d.k, entry=d.s).statistic,
    "logrank-fh-entry": lambda d: logrank(d.t, d.e, d.g, rho=1, entry=d.s).statistic,
    "cox-default-ties": lambda d: cox(d.t, d.e, d.x).coef[0],
    "cox-robust-se-ties": lambda d: cox(d.t, d.e, d.x, robust=True).se[0],
    "cox-ph-test": lambda d: cox(d.t, d.e, d.x).test_proportional_hazards().overall.statistic,
    "cox-baseline-efron": lambda d: hazard_at_mean_x(cox(d.t, d.e, d.x), d.x, 4),
    "cox-baseline-breslow": lambda d: cox(d.t, d.e, d.x, ties="breslow").baseline_hazard().at(4),
    "cox-baseline-entry": lambda d: hazard_at_mean_x(cox(d.t, d.e, d.x, entry=d.s), d.x, 8),
    "cox-martingale-sum": lambda d: cox(d.t, d.e, d.x).martingale_residuals().sum(),
    "cox-martingale": lambda d: cox(d.t, d.e, d.x, ties="breslow").martingale_residuals()[:4],
    "cindex-sign": lambda d: concordance(d.t, d.e, d.x).value,
    "uno-c-ties": lambda d: concordance(d.t, d.e, d.x, method="uno", horizon=5.5).value,
    "aj-jitter": lambda d: cumulative_incidence(d.t, d.c).at(3),
    "aj-timeline": lambda d: cumulative_incidence(d.t, d.c).at(8),
    "aj-median": lambda d: median_incidence(cumulative_incidence(d.t, d.c)),
    "aj-variance-vs-cmprsk": lambda d: (
        cumulative_incidence(d.t, d.c, variance="cmprsk").se_at(6) ** 2
    ),
    "aj-se-vs-survfit": lambda d: cumulative_incidence(d.t, d.c).se_at(5),
    "aj-variance-no-censoring": lambda d: cumulative_incidence(d.t, d.c).se_at(8) ** 2,
    "finegray-se": lambda d: fine_gray(d.t, d.c, d.x).se[0],
}
REFUSED = {"km-codes-1-2": "`event` is neither 0 nor 1", "km-nan-time": "`time` is NaN"}


def faults():
    listed = shared_json("answers/library_faults.json")
    cases = next(each for each in listed.values() if isinstance(each, list))
    return {case["id"]: case for case in cases if "t" in case["input"]}


def test_no_survival_case_is_left_out():
    assert set(faults()) == {*OURS, *REFUSED}


@pytest.mark.parametrize("name", OURS)
def test_we_get_it_right(name):
    case = faults()[name]
    ours = OURS[name](SimpleNamespace(**case["input"]))
    assert ours == pytest.approx(case["right"], rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("name", REFUSED)
def test_we_refuse_it(name):
    given = faults()[name]["input"]
    with pytest.raises(InputError, match=REFUSED[name]):
        kaplan_meier(given["t"], given["e"])
