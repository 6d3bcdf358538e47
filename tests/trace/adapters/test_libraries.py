"""Each library, used honestly and with a leak. A question mark stands for a warning."""

import pytest

from support import verdict_on

HOLD_OUT = "\nprint(model.fit(X[train], y[train]).score(X[test], y[test]))"
SCORE = "\nprint(metrics.roc_auc_score(y[test], fitted.predict(X[test])))"
LIGHTGBM = "import lightgbm as lgb\nquiet = {'verbose': -1, 'n_jobs': 1, 'min_child_samples': 3}\n"
STOPS = "callbacks=[lgb.early_stopping(2, verbose=False)]"
CATBOOST = """from catboost import CatBoostClassifier, Pool
fitted = CatBoostClassifier(5, depth=2, verbose=0, thread_count=1, allow_writing_files=False)
"""
OPTUNA = """import optuna
optuna.logging.disable_default_handler()
def objective(trial):
    fitted = LogisticRegression(C=trial.suggest_float("C", 0.01, 9)).fit(X[:50], y[:50])
    return fitted.score(X[ROWS], y[ROWS])
study = optuna.create_study(direction="maximize")
"""
REFIT = "\nmodel = LogisticRegression(**study.best_params)" + HOLD_OUT
SURVIVAL = """from sksurv import metrics as scores
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv
X, outcome = X[:, :3], Surv.from_arrays(y == 1, np.tile(np.arange(1.0, 41), 3))
"""
COX = """
cox = CoxPHSurvivalAnalysis().fit(X[train], outcome[train])
risk, held = cox.predict(X[test]), outcome[test]
print(scores.concordance_index_censored(held["event"], held["time"], risk)[0])
print(scores.cumulative_dynamic_auc(outcome[train], held, risk, [10, 20])[1])
curves = np.array([curve([10, 20]) for curve in cox.predict_survival_function(X[test])])
print(scores.integrated_brier_score(outcome[train], held, curves, [10, 20]))
"""
POLARS = """import polars as pl
data = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "site": np.arange(120) % 4, "y": y})
standard = (pl.col("a") - pl.col("a").mean()) / pl.col("a").std()
"""
POLARS_FIT = """
first, second = data.head(80), data.tail(40)
model.fit(first.select("a", "b"), first["y"])
print(model.score(second.select("a", "b").to_numpy(), second.get_column("y")))
"""
COMBAT = """from neuroCombat import neuroCombat
sites = pd.DataFrame({"site": np.arange(120) % 2})
"""

CASES = {
    "lightgbm": [
        (
            f"{LIGHTGBM}fitted = lgb.train(quiet, lgb.Dataset(X[train], y[train]), 3){SCORE}",
            "passed",
        ),
        (
            f"{LIGHTGBM}fitted = lgb.train(quiet, lgb.Dataset(X[train], y[train]), 9, "
            f"valid_sets=[lgb.Dataset(X[test], y[test])], {STOPS}){SCORE}",
            "leak-tuning",
        ),
        (
            f"{LIGHTGBM}fitted = lgb.LGBMClassifier(**quiet).fit(X[:50], y[:50], "
            f"eval_set=[(X[50:80], y[50:80])], {STOPS}){SCORE}",
            "passed",
        ),
        (
            f"{LIGHTGBM}fitted = lgb.LGBMClassifier(early_stopping_round=2, **quiet)"
            f".fit(X[train], y[train], eval_set=[(X[test], y[test])]){SCORE}",
            "leak-tuning",
        ),
        (
            f"{LIGHTGBM}fitted = lgb.LGBMClassifier(n_estimators=3, **quiet)"
            f".fit(X[train], y[train], eval_set=[(X[test], y[test])]){SCORE}",
            "passed",
        ),
    ],
    "catboost": [
        (f"{CATBOOST}fitted.fit(Pool(X[train], y[train])){SCORE}", "passed"),
        # It keeps its best round by default.
        (
            f"{CATBOOST}fitted.fit(X[:80], y[:80], eval_set=Pool(X[80:], y[80:])){SCORE}",
            "leak-tuning",
        ),
        (
            f"{CATBOOST}fitted.fit(X[:80], y[:80], eval_set=(X[80:], y[80:]), use_best_model=False)"
            + SCORE,
            "passed",
        ),
    ],
    "optuna": [
        (OPTUNA.replace("ROWS", "50:80") + "study.optimize(objective, 3)" + REFIT, "passed"),
        (OPTUNA.replace("ROWS", "test") + "study.optimize(objective, 3)" + REFIT, "leak-tuning"),
        (
            OPTUNA.replace("ROWS", "test")
            + "study.optimize(objective, 3); print(study.best_value)",
            "leak-tuning",
        ),
        (
            OPTUNA.replace("ROWS", "test")
            + "for _ in range(3): study.tell(trial := study.ask(), objective(trial))"
            + REFIT,
            "leak-tuning",
        ),
        (
            OPTUNA.replace("ROWS", "test") + "study.optimize(objective, 3, n_jobs=2)" + REFIT,
            "not assessed",
        ),
    ],
    "sksurv": [
        (SURVIVAL + COX, "passed"),
        (SURVIVAL + "X = preprocessing.scale(X)" + COX, "leak-preprocessing"),
        (
            SURVIVAL + "print(CoxPHSurvivalAnalysis().fit(X, outcome).score(X, outcome))",
            "leak-overlap",
        ),
        (
            SURVIVAL
            + "print(model_selection.cross_val_score(CoxPHSurvivalAnalysis(), X, outcome))",
            "passed",
        ),
    ],
    "polars": [
        (POLARS + "data = data.with_columns(pl.col('a').abs().log1p())" + POLARS_FIT, "passed"),
        (POLARS + "data = data.with_columns(standard)" + POLARS_FIT, "leak-preprocessing"),
        (POLARS + "data = data.with_columns(unused=standard)" + POLARS_FIT, "passed"),
        (
            POLARS + "data = data.lazy().with_columns(standard).collect()" + POLARS_FIT,
            "leak-preprocessing",
        ),
        (
            POLARS + "data = data.with_columns(b=pl.col('y').mean().over('site'))" + POLARS_FIT,
            "leak-preprocessing",
        ),
        (
            POLARS + "rates = data.group_by('site').agg(b=pl.col('y').mean())\n"
            "data = data.drop('b').join(rates, on='site')" + POLARS_FIT,
            "leak-preprocessing",
        ),
        (
            POLARS + "data = data.sample(fraction=1, shuffle=True).sort('site')" + POLARS_FIT,
            "passed",
        ),
        (POLARS + "data = data.filter(pl.col('a') > -1)" + POLARS_FIT, "leak-overlap"),
        (POLARS + "data = data.with_columns(pl.col('a').reverse())" + POLARS_FIT, "not assessed"),
        (
            POLARS + "data.write_csv('a.csv'); data = pl.read_csv('a.csv')\n"
            "a, b = model_selection.train_test_split(data)\n"
            "print(model.fit(a.drop('y'), a['y']).score(b.drop('y'), b['y']))",
            "passed",
        ),
    ],
    "neuroCombat": [
        (COMBAT + "X = neuroCombat(X.T, sites, 'site')['data'].T" + HOLD_OUT, "leak-preprocessing"),
        (
            COMBAT + "first = neuroCombat(X[:80].T, sites[:80], 'site')['data'].T\n"
            "print(model.fit(first, y[:80]).score(X[test], y[test]))",
            "passed",
        ),
    ],
}


@pytest.mark.parametrize(
    ("library", "code", "expected"),
    [pytest.param(k, *e, id=f"{k}-{n}") for k, cases in CASES.items() for n, e in enumerate(cases)],
)
def test_a_library(write, library, code, expected):
    pytest.importorskip(library)
    assert verdict_on(code, write) == expected


def samplers():
    from imblearn.utils.testing import all_estimators

    needs_more = ("FunctionSampler", "SMOTENC", "SMOTEN", "KMeansSMOTE")
    return [(c.__module__, name) for name, c in all_estimators("sampler") if name not in needs_more]


@pytest.mark.parametrize(("module", "name"), samplers())
def test_a_sampler_leaks_only_before_the_split(write, module, name):
    setup = f"from {module} import {name} as Sampler\nX, y = X[:, :3], np.arange(120) % 3 // 2\n"
    before = "X, y = Sampler().fit_resample(X, y)\n"
    before += "print(model_selection.cross_val_score(model, X, y, cv=3))"
    after = "print(model.fit(*Sampler().fit_resample(X[train], y[train])).score(X[test], y[test]))"
    assert verdict_on(setup + before, write) == "leak-resampling" + "?" * (
        name == "RandomUnderSampler"
    )
    assert verdict_on(setup + after, write) == "passed"
