"""R's answers on synthetic cohorts, stored by synthetic_answers.R. These tests need no R."""

import json
from dataclasses import astuple
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from radcheck.reference import survival
from radcheck.reference.discrimination import auc, compare_auc, delong

STORED = json.loads(Path(__file__).with_name("synthetic_answers.json").read_text("utf-8"))
FAILED = (0.1, 0.25, 0.5, 0.75, 0.9)
TERMS = ["x1", "x2"]


def same(ours, theirs, rtol=1e-9):
    np.testing.assert_allclose(ours, np.array(theirs, dtype=float), rtol=rtol, atol=1e-12)


def cases(*statistics):
    """The statistic, the data, the keyword arguments and R's answer, for each cohort and design."""
    found = []
    for kind, cohort in STORED["cohorts"].items():
        data = pd.DataFrame(cohort["data"])
        for statistic in statistics:
            for design, answer in cohort[statistic].items():
                options = {key: data[name] for key, name in dict(STORED["designs"][design]).items()}
                name = f"{statistic}-{kind}-{design}"
                found.append(pytest.param((statistic, data, options, answer), id=name))
    return pytest.mark.parametrize("case", found)


def check_quantiles(fit, answer):
    ours = np.transpose([astuple(fit.quantile(failed))[:3] for failed in FAILED])
    same(ours, [answer[key] for key in ("quantile", "lower", "upper")])


@cases("kaplan_meier")
@pytest.mark.parametrize("limits", ["log", "log-log"])
def test_kaplan_meier(case, limits):
    _, data, options, r = case
    fit = survival.kaplan_meier(data["time"], data["event"], limits=limits, **options)
    assert fit.times.tolist() == r["time"]
    same([fit.at_risk, fit.survival, fit.se], [r["at_risk"], r["survival"], r["se"]])
    same(fit.at_risk_at(r["time"]), r["at_risk"])
    same(fit.limits_at(r["time"]), [r["limits"][limits][side] for side in ("lower", "upper")])
    check_quantiles(fit, r["limits"][limits]["quantiles"])
    mean = fit.restricted_mean(r["horizon"])
    same([mean.value, mean.se], [r["mean"], r["mean_se"]])


def test_quantiles_of_small_weighted_samples():
    for r in STORED["quantiles"]:
        check_quantiles(survival.kaplan_meier(r["time"], r["event"], weights=r["w"]), r)


@cases("nelson_aalen")
@pytest.mark.parametrize("ties", ["together", "split"])
def test_nelson_aalen(case, ties):
    _, data, options, r = case
    fit = survival.nelson_aalen(data["time"], data["event"], split_ties=ties == "split", **options)
    same([fit.times, fit.hazard, fit.se], list(r[ties].values()))


@cases("logrank")
def test_logrank(case):
    _, data, options, r = case
    columns = data["time"], data["event"], data["group"]
    test = survival.logrank(*columns, **options)
    same([test.statistic, test.df], [r["statistic"], 2])
    if "peto" in r:
        same(test.variance, r["variance"])
        same(survival.logrank(*columns, rho=1, **options).statistic, r["peto"])


@cases("efron", "breslow")
def test_cox(case):
    ties, data, options, r = case
    fit = survival.cox(data["time"], data["event"], data[TERMS], ties=ties, **options)
    same(fit.coef, r["coef"], 1e-6)
    same(fit.covariance, r["covariance"], 1e-6)
    same([fit.loglik_null, fit.loglik, fit.score_test.statistic], [*r["loglik"], r["score"]])
    same(fit.martingale_residuals(), r["martingale"], 1e-6)
    times, residuals = fit.schoenfeld_residuals()
    assert times.tolist() == r["event_times"]
    same(residuals, r["schoenfeld"], 1e-6)
    second_stratum = {0: None, 1: "b", 2: ("a", 1)}[np.ndim(options.get("strata"))]
    baseline = fit.baseline_hazard(second_stratum)
    same([baseline.times, baseline.hazard], list(r["baseline"].values()), 1e-6)
    for transform, statistics in r["zph"].items():
        same(fit.test_proportional_hazards(transform).to_frame()["statistic"], statistics, 1e-6)


@cases("cause_specific_cox")
def test_cause_specific_cox(case):
    _, data, options, r = case
    fit = survival.cause_specific_cox(data["time"], data["cause"], data[TERMS], of=2, **options)
    same(fit.coef, r["coef"], 1e-6)
    same(fit.covariance, r["covariance"], 1e-6)


@cases("harrell", "horizon", "uno")
def test_concordance(case):
    kind, data, options, r = case
    extra = {"horizon": {"horizon": sorted(data["time"])[29]}, "uno": {"method": "uno"}}
    ours = survival.concordance(
        data["time"], data["event"], data["x1"], **options, **extra.get(kind, {})
    )
    same(astuple(ours), [r["value"], r["se"], *r["counts"]])


@pytest.mark.parametrize("kind", STORED["cohorts"])
def test_competing_risks(kind):
    data, r = pd.DataFrame(STORED["cohorts"][kind]["data"]), STORED["cohorts"][kind]
    outcome, r = (data["time"], data["cause"]), r["competing_risks"]
    fit = survival.cumulative_incidence(*outcome)
    same([fit.times, fit.incidence, fit.se], [r["time"], r["incidence"], r["se"]])
    same(survival.cumulative_incidence(*outcome, variance="cmprsk").se, r["aalen_se"])
    tests = {"gray": {}, "gray_rho": {"rho": 1}, "gray_strata": {"strata": data[["site", "sex"]]}}
    for name, options in tests.items():
        ours = [survival.gray_test(*outcome, data["group"], of=of, **options) for of in (1, 2)]
        same([each.statistic for each in ours], r[name])
    model = survival.fine_gray(*outcome, data[TERMS])
    for name, theirs in r["fine_gray"].items():
        same(getattr(model, name), theirs, 1e-6)


@pytest.mark.parametrize("kind", STORED["auc"])
def test_auc_and_delong(kind):
    r = STORED["auc"][kind]
    ours, test = delong(r["y"], r["scores"]), compare_auc(r["y"], r["scores"], r["baseline"])
    same([ours.lower, auc(r["y"], r["scores"]), ours.upper], r["limits"])
    same([test.p, test.difference.lower, test.difference.upper], [r["p"], *r["difference"]])
