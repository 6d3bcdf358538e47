"""Whole scripts, whose labels were given by their writer, who never saw the tracer."""

import json
import runpy
from pathlib import Path

import pytest

from radcheck.trace.rules import EXAMPLE_SETUP, LEAKS

from support import as_a_script, shared, shared_json, trace_here

SCRIPTS = Path(__file__).with_name("scripts")
TRUTH = json.loads((SCRIPTS / "truth.json").read_text("utf-8"))["scripts"]
# Settings that are tuned on one test set are both.
ALIKE = {"leak-tuning": "leak-test-reuse"}
NOT_ASSESSED = {
    "a45.py": "a forecast names no rows",
    "d09.py": "a forecast names no rows",
    "d44.py": "it leaks, but scores every cut-off at once by broadcasting",
}


def flagged(result):
    return [each for each in result.findings if each.severity != "note"]


@pytest.mark.parametrize("name", TRUTH)
def test_each_script(name):
    result, _ = trace_here(SCRIPTS / name)
    rules = {each.rule for each in flagged(result)}
    if name in NOT_ASSESSED:
        assert not rules, result
        assert not result.passed, result
    elif rule := TRUTH[name]["rule"]:
        assert rules & {rule, ALIKE.get(rule)}, result
    else:
        assert not rules, result
        assert "leak-overlap" in result.passed, result


# Threads sum in any order, so those scripts do not repeat to the last digit even untraced.
@pytest.mark.parametrize(
    "name", [n for n in TRUTH if "n_jobs" not in (SCRIPTS / n).read_text()][::6]
)
def test_tracing_does_not_change_what_a_script_prints(name):
    with as_a_script() as plain:
        runpy.run_path(str(SCRIPTS / name), run_name="__main__")
    assert trace_here(SCRIPTS / name)[1] == plain.getvalue() != ""


def test_each_script_of_the_outside_set_is_judged_at_its_line():
    for name, truth in shared_json("pipelines/truth.json")["scripts"].items():
        result, _ = trace_here(shared(f"pipelines/{name}"))
        found = [(each.severity, each.location.line) for each in flagged(result)]
        assert found == [("error", truth["line"])] * truth["leaks"], name
        assert result.was_assessed


@pytest.mark.parametrize("rule", LEAKS)
def test_each_rules_example_leaks_and_its_repair_does_not(rule, write):
    leaking, _ = trace_here(write(f"{EXAMPLE_SETUP}\n{LEAKS[rule].example}", "a.py"))
    assert {(each.rule, each.severity) for each in leaking.findings} == {(rule, "error")}
    honest, _ = trace_here(write(f"{EXAMPLE_SETUP}\n{LEAKS[rule].repair}", "b.py"))
    assert not honest.findings
    assert "leak-overlap" in honest.passed


FRAME = "data = pd.DataFrame(X).add_prefix('x').assign(name='a'); X = data.drop(columns='name')\n"
VALIDATE = "\nprint(model_selection.cross_val_score(model, X, y))"
DESCENT = """
beta = np.zeros(30)
for step in range(400):
    rows = ROWS
    beta = beta - 0.001 * X[rows].T @ (X[rows] @ beta - y[rows])
print(metrics.roc_auc_score(y[test], X[test] @ beta))"""
FITTED = "model.fit(X[train], y[train])\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (FRAME + "data['twice'] = data.x0 * 2" + VALIDATE, "quiet"),
        (
            FRAME + "X['x0'] -= X.x0.where(X.index < 80).mean()\n"
            "print(model.fit(X[:80], y[:80]).score(X[80:], y[80:]))",
            "quiet",
        ),
        (
            "print(model.fit(X, y, sample_weight=np.arange(120) < 80).score(X[test], y[test]))",
            "quiet",
        ),
        (
            FITTED
            + "print(max(model.score(X[test] * (np.arange(30) != j), y[test]) for j in (0, 1)))",
            "quiet",
        ),
        ("s = model_selection.cross_val_score(model, X, y); print(s.mean(), s.argmax())", "quiet"),
        (FRAME + "for c in list(X):\n    if X[c].std() < 1: del X[c]" + VALIDATE, "leak-selection"),
        (
            "preprocessing.StandardScaler(copy=False).fit_transform(X)" + VALIDATE,
            "leak-preprocessing",
        ),
        ("for column in X.T: column -= column.mean()" + VALIDATE, "leak-preprocessing"),
        (
            FITTED + "from sklearn.isotonic import IsotonicRegression as Calibration\n"
            "risk = Calibration().fit_transform(model.decision_function(X[test]), y[test])\n"
            "print(metrics.roc_auc_score(y[test], risk))",
            "leak-preprocessing",
        ),
        (
            "for seed in range(9):\n"
            "    a, b = model_selection.train_test_split(np.arange(120), random_state=seed)\n"
            "    score = model.fit(X[a], y[a]).score(X[b], y[b])\n"
            "    if score > 0.9: break\nprint(score)",
            "leak-test-reuse",
        ),
        (FRAME + "X = X.eval('x0 = x0 - x0.mean()')" + VALIDATE, "not assessed"),
        (
            "older, X = y.copy(), rng.normal(size=(120, 3))\n"
            + FITTED
            + "print(np.mean(older[test] == model.predict(X[test])))",
            "quiet",
        ),
        (
            "def each():\n    yield model.fit(X, y).score(X[test], y[test])\nprint(*each())",
            "leak-overlap",
        ),
        (DESCENT.replace("ROWS", "train"), "quiet"),
        (DESCENT.replace("ROWS", "rng.choice(80, 9, replace=False)"), "quiet"),
        ("X = X / X.std(axis=0)" + DESCENT.replace("ROWS", "train"), "leak-preprocessing"),
    ],
    ids=range(16),
)
def test_an_idiom(write, code, expected):
    result, _ = trace_here(write(f"{EXAMPLE_SETUP}\n{code}", "a.py"))
    outcome = {each.rule for each in result.findings} or {
        "quiet" if result.passed else "not assessed"
    }
    assert outcome == {expected}


def test_folds_that_a_library_keeps_to_itself_are_not_judged_by_patient(write):
    code = """
import xgboost
patient = np.arange(120) // 4
folds = list(model_selection.GroupKFold(3).split(X, y, patient))
print(xgboost.cv({"nthread": 1}, xgboost.DMatrix(X, y), 2, folds=folds))"""
    result, _ = trace_here(write(EXAMPLE_SETUP + code, "a.py"))
    assert not result.findings
    assert "leak-group" in {each.rule for each in result.not_assessed}
