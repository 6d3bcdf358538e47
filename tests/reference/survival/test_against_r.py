"""Every survival answer from R other than the curves, at its stated tolerance."""

import numpy as np
import pandas as pd
import pytest

from radcheck.reference import survival

from support import r_case, shared_json

OUTCOMES = {
    "lung": ("time", "event", None),
    "veteran": ("time", "status", None),
    "mgus2": ("futime", "death", None),
    "heart": ("stop", "event", "start"),
    "jasa": ("futime", "fustat", None),
}
LOGRANK = {
    "lung.logrank_sex": ("sex", None),
    "lung.logrank_ecog": ("ph.ecog", None),
    "lung.logrank_sex_strata_ecog": ("sex", "ph.ecog"),
    "lung.peto_sex": ("sex", None),
    "veteran.logrank_trt": ("trt", None),
    "veteran.logrank_celltype": ("celltype", None),
    "veteran.logrank_trt_strata_celltype": ("trt", "celltype"),
    "veteran.logrank_celltype_strata_trt": ("celltype", "trt"),
    "mgus2.logrank_sex": ("sex", None),
}
COX = {
    "lung.cox": {},
    "lung.cox_strata": {"strata": "sex"},
    "lung.cox_integer_weights": {"weights": "w_int"},
    "lung.cox_fractional_weights": {"weights": "w_frac"},
    "lung.cox_cluster": {"cluster": "inst"},
    "veteran.cox": {},
    "veteran.cox_factor": {},
    "veteran.cox_strata": {"strata": "celltype"},
    "mgus2.cox": {},
    "mgus2.cox_delayed_entry": {"entry": "entry", "time": "exit"},
    "mgus2.cox_cause_specific": {"time": "etime", "event": "cause"},
    "heart.cox": {"entry": "start"},
    "heart.cox_cluster": {"entry": "start", "cluster": "id"},
    "heart.cox_strata": {"entry": "start", "strata": "surgery"},
    "jasa.cox_immortal_time_error": {},
}
SCORES = {
    "lung.cindex_age": ("age", 500),
    "lung.cindex_ecog": ("ph.ecog", 500),
    "veteran.cindex_karno": ("karno", 200),
    "mgus2.cindex_age": ("age", 120),
}
NELSON_AALEN = ["lung", "veteran", "mgus2", "heart"]
REVERSE = ["lung", "veteran", "mgus2"]


def outcome(name, data):
    time, event, _ = OUTCOMES[name.partition(".")[0]]
    return data[time], data[event]


def check_concordance(ours, expected, same):
    same([ours.value, ours.se], [expected["c"], expected["se"]])
    counts = [ours.concordant, ours.discordant, ours.tied_risk, ours.tied_time, ours.tied_both]
    assert counts == pytest.approx(list(expected["counts"].values()), rel=1e-9, abs=1e-9)


def test_no_case_is_left_out():
    kinds = [case["kind"] for case in shared_json("answers/r/r_expected.json")["cases"].values()]
    covered = {
        "kaplan_meier": 20,
        "logrank": len(LOGRANK),
        "cox": 2 * len(COX),
        "concordance": 4 * len(SCORES),
        "nelson_aalen": 2 * len(NELSON_AALEN),
        "reverse_km": len(REVERSE),
        **dict.fromkeys(["aalen_johansen", "cuminc", "gray_test", "fine_gray"], 2),
    }
    assert {kind: kinds.count(kind) for kind in covered} == covered


@pytest.mark.parametrize("ties", ["", "_tie_corrected"])
@pytest.mark.parametrize("name", NELSON_AALEN)
def test_nelson_aalen(name, ties):
    expected, data, same = r_case(f"{name}.nelson_aalen{ties}")
    entry = data.get(OUTCOMES[name][2])
    fit = survival.nelson_aalen(*outcome(name, data), entry=entry, split_ties=bool(ties))
    same(fit.at(expected["time"]), expected["cumhaz"])
    same(fit.se_at(expected["time"]), expected["se_cumhaz"])


@pytest.mark.parametrize("name", REVERSE)
def test_follow_up(name):
    expected, data, same = r_case(f"{name}.reverse_km")
    fit = survival.reverse_kaplan_meier(*outcome(name, data))
    for ours, theirs in (("value", "quantile"), ("lower", "lower"), ("upper", "upper")):
        same([getattr(fit.quantile(q), ours) for q in (0.25, 0.5, 0.75)], expected[theirs])


@pytest.mark.parametrize("name", LOGRANK)
def test_logrank(name):
    expected, data, same = r_case(name)
    group, strata = LOGRANK[name]
    data = data.dropna(subset=[group, strata or group])
    test = survival.logrank(
        *outcome(name, data), data[group], strata=data.get(strata), rho="peto" in name
    )
    same([test.statistic, test.df, test.p], [expected[key] for key in ("chisq", "df", "p")])
    same(test.variance, expected["var"])
    for key in ("observed", "expected"):
        same(getattr(test, key), np.reshape(expected[key], (len(test.groups), -1)).sum(axis=1))


@pytest.mark.parametrize("ties", ["efron", "breslow"])
@pytest.mark.parametrize("name", COX)
def test_cox(name, ties):
    expected, data, same = r_case(f"{name}_{ties}")
    if "celltype" in data:
        data = data.join(pd.get_dummies(data[["celltype"]], prefix_sep=""))
    time, event, _ = OUTCOMES[name.partition(".")[0]]
    roles = {"time": time, "event": event} | COX[name]
    data = data.dropna(subset=[*expected["terms"], *roles.values()])
    arguments = {role: data[column] for role, column in roles.items()}
    X = data[expected["terms"]]
    if "cause" in name:
        fit = survival.cause_specific_cox(arguments["time"], arguments["event"], X, ties=ties)
    else:
        fit = survival.cox(X=X, ties=ties, **arguments)

    assert (fit.n, fit.events) == (expected["n"], expected["events"])
    same(fit.coef, expected["coef"])
    same(fit.model_se, expected["se_model"])
    same(fit.se, expected.get("se_robust", expected["se_model"]))
    same(fit.covariance, expected["vcov"])
    same([fit.loglik_null, fit.loglik], [expected["loglik_null"], expected["loglik"]])
    same(fit.score_test.statistic, expected["score_test"])
    same(fit.wald_test.statistic, expected["wald_test"])
    check_concordance(fit.concordance(), expected["concordance"], same)
    if zph := expected.get("zph"):
        same(fit.test_proportional_hazards().to_frame().T, [zph["chisq"], zph["df"], zph["p"]])
    if baseline := expected.get("basehaz"):
        strata = sorted(set(arguments.get("strata", [None])))
        ours = [fit.baseline_hazard(stratum).at(baseline["time"]) for stratum in strata]
        same(ours, list(baseline["cumhaz"].values()))
    if predicted := expected.get("predicted"):
        ours = fit.predict_survival(
            pd.DataFrame(predicted["newdata"]).iloc[:, ::-1], predicted["time"]
        )
        same(
            [ours.survival, ours.se, ours.lower, ours.upper],
            [predicted[key] for key in ("surv", "se_surv", "lower", "upper")],
        )


@pytest.mark.parametrize("truncated", ["", "_truncated"])
@pytest.mark.parametrize("method", ["harrell", "uno"])
@pytest.mark.parametrize("name", SCORES)
def test_concordance(name, method, truncated):
    expected, data, same = r_case(f"{name}_{method}{truncated}")
    score, horizon = SCORES[name]
    data = data.dropna(subset=score)
    risk = -data[score] if score == "karno" else data[score]
    ours = survival.concordance(
        *outcome(name, data), risk, method=method, horizon=horizon if truncated else None
    )
    check_concordance(ours, expected, same)


@pytest.mark.parametrize("stratified", ["", "_stratified"])
def test_gray(stratified):
    expected, data, same = r_case(f"mgus2.gray_test{stratified}")
    strata = data["old"] if stratified else None
    for at, of in enumerate(expected["cause"]):
        test = survival.gray_test(data["etime"], data["cause"], data["sex"], of=of, strata=strata)
        same([test.statistic, test.df, test.p], [expected[key][at] for key in ("stat", "df", "p")])


@pytest.mark.parametrize("of", [1, 2])
def test_fine_gray(of):
    expected, data, same = r_case(f"mgus2.fine_gray_cause{of}")
    data = data.dropna(subset=expected["terms"])
    fit = survival.fine_gray(data["etime"], data["cause"], data[expected["terms"]], of=of)
    assert fit.n == expected["n"]
    same([fit.coef, fit.se], [expected["coef"], expected["se"]])
    same([fit.loglik, fit.loglik_null], [expected["pseudo_loglik"], expected["pseudo_loglik_null"]])
