"""Nothing passes that was not followed, and no score covers for another."""

import pytest

from support import verdict_on

HOLD_OUT = "\nprint(model.fit(X[train], y[train]).score(X[test], y[test]))"
VALIDATE = "\nprint(model_selection.cross_val_score(model, X, y))"
INSTALLED = '''
import sys
from pathlib import Path
(folder := Path("site-packages")).mkdir(exist_ok=True)
(folder / "vendor.py").write_text("""
import numpy as np
from sklearn.linear_model import LogisticRegression
stored = np.random.default_rng(1).normal(size=(120, 3))
def scaled(X): return X / X.std(axis=0)
def scale_in_place(X): X /= X.std(axis=0)
def describe(X): print(len(X))
def load(): return stored.copy(), "notes"
def halves(X): return X[:80], X[80:]
def best_columns(X): return [0, 1]
def evaluate(X, y): return LogisticRegression().fit(X, y).score(X, y)
def fitted(): return LogisticRegression().fit(stored, np.arange(120) % 2)
""")
sys.path.insert(0, "site-packages")
sys.modules.pop("vendor", None)
import vendor
'''
SCREEN = "X = feature_selection.SelectKBest(k=5).fit_transform(X, y)\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("X = vendor.scaled(X)" + HOLD_OUT, "not assessed"),
        ("vendor.scale_in_place(X)" + HOLD_OUT, "not assessed"),
        ("X, _ = vendor.load()" + HOLD_OUT, "not assessed"),
        ("X = vendor.stored" + HOLD_OUT, "not assessed"),
        ("from vendor import stored as X" + HOLD_OUT, "not assessed"),
        ("X = X[:, vendor.best_columns(X)]" + HOLD_OUT, "not assessed"),
        ("a, b = vendor.halves(X)\nprint(model.fit(a, y[:80]).score(b, y[80:]))", "not assessed"),
        ("print(vendor.evaluate(X, y))" + HOLD_OUT, "not assessed"),
        ("print(vendor.fitted().score(X[:, :3], y))" + HOLD_OUT, "not assessed"),
        ("from scipy.ndimage import gaussian_filter as f\nX = f(X, 1)" + HOLD_OUT, "not assessed"),
        ("X = np.fft.fft(X, axis=0).real" + HOLD_OUT, "not assessed"),
        ("X = np.fft.fft(X, axis=1).real" + HOLD_OUT, "passed"),
        ("vendor.describe(X); unused = vendor.scaled(X)" + HOLD_OUT, "passed"),
        ("print(model.fit(vendor.scaled(X[:80]), y[:80]).score(X[80:], y[80:]))", "passed"),
        ("X = vendor.scaled(X)  # radcheck: ignore[unknown] Fixed units." + HOLD_OUT, "passed"),
        ("X = vendor.scaled(X)  # radcheck: ignore[unknown]" + HOLD_OUT, "not assessed"),
    ],
    ids=range(16),
)
def test_a_step_that_is_out_of_sight(write, code, expected):
    assert verdict_on(INSTALLED + code, write) == expected


@pytest.mark.parametrize(
    "trip",
    [
        "pd.DataFrame(X).to_csv('a.csv', index=False); X = pd.read_csv('a.csv').to_numpy()",
        "pd.DataFrame(X).add_prefix('x').to_parquet('a.pq'); X = pd.read_parquet('a.pq').values",
        "np.save('a', X); X = np.load('a.npy')",
        "np.savez('a', X=X, y=y); X = np.load('a.npz')['X']",
        "np.savetxt('a.txt', X); X = np.loadtxt('a.txt')",
        "import joblib; joblib.dump({'X': X, 'n': 1}, 'a.gz'); X = joblib.load('a.gz')['X']",
        "import pickle\nwith open('a.pkl', 'wb') as f: pickle.dump((X, y), f)\n"
        "with open('a.pkl', 'rb') as f: X, y = pickle.load(f)",
        "import pickle; X = pickle.loads(pickle.dumps(X))",
        "import copy; X = copy.deepcopy([X])[0]",
    ],
    ids=range(9),
)
def test_rows_and_steps_come_back_from_a_file(write, trip):
    assert verdict_on(SCREEN + trip + VALIDATE, write) == "leak-selection"
    assert verdict_on(trip + VALIDATE, write) == "passed"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            "import joblib; joblib.dump(model.fit(X, y), 'm')\n"
            "print(joblib.load('m').score(X[test], y[test]))",
            "leak-overlap",
        ),
        (
            "import joblib; joblib.dump(preprocessing.StandardScaler().fit(X), 's')\n"
            "X = joblib.load('s').transform(X)" + HOLD_OUT,
            "leak-preprocessing",
        ),
        (
            "import json; best = np.argsort(X.std(axis=0))[:3].tolist()\n"
            "with open('a.json', 'w') as f: json.dump({'kept': best}, f)\n"
            "X = X[:, json.load(open('a.json'))['kept']]" + HOLD_OUT,
            "leak-selection",
        ),
        (
            SCREEN + "import csv\nwith open('a.csv', 'w') as f: csv.writer(f).writerows(X)\n"
            "X = np.loadtxt('a.csv', delimiter=',')" + HOLD_OUT,
            "not assessed",
        ),
    ],
    ids=range(4),
)
def test_other_things_that_are_saved(write, code, expected):
    assert verdict_on(code, write) == expected


def test_a_step_that_was_fitted_before_the_trace_is_unknown(write):
    import joblib
    from sklearn.preprocessing import StandardScaler

    joblib.dump(StandardScaler().fit([[0] * 30, [1] * 30]), write("", "scaler"))
    code = "import joblib; X = joblib.load('scaler').transform(X)" + HOLD_OUT
    assert verdict_on(code, write) == "not assessed"


SEARCH = "search = model_selection.GridSearchCV(model, {'C': [0.1, 1]})\n"
BEST = "\nprint(search.fit(X, y).best_score_)"
KNN = "from sklearn.neighbors import KNeighborsClassifier as Knn\n"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SEARCH + "print(model_selection.cross_val_score(search, X, y))" + BEST, "passed"),
        (
            SEARCH
            + "print(model_selection.cross_val_score(search, rng.normal(size=X.shape), y))"
            + BEST,
            "leak-tuning",
        ),
        (
            KNN + SEARCH + "print(search.fit(X[:80], y[:80]).best_score_)\n"
            "print(Knn().fit(X[:80], y[:80]).score(X[80:], y[80:]))",
            "leak-tuning",
        ),
        (KNN + "print(Knn().fit(X, y).score(X, y))" + VALIDATE, "leak-overlap"),
        (VALIDATE + "\nprint(model.fit(X, y).score(X, y))", "passed"),
    ],
    ids=range(5),
)
def test_one_score_does_not_cover_for_another(write, code, expected):
    assert verdict_on(code, write) == expected


SCORES = KNN + "s = {k: Knn(k).fit(X[:80], y[:80]).score(X[80:], y[80:]) for k in (1, 3, 5)}\n"


@pytest.mark.parametrize(
    "best",
    [
        "max(s.values())",
        "s[max(s, key=s.get)]",
        "np.max(list(s.values()))",
        "np.array([*s.values()]).max()",
        "np.fromiter(s.values(), float).max()",
        "pd.Series(s).max()",
        "pd.DataFrame({'k': list(s), 'auc': list(s.values())}).auc.max()",
        "pd.DataFrame(s.items(), columns=['k', 'auc'])['auc'].nlargest(1)",
        "pd.DataFrame([{'auc': v} for v in s.values()]).sort_values('auc').iloc[-1]",
        "sorted(s.values())[-1]",
        "np.sort(list(s.values()))[-1]",
        "max((v, k) for k, v in s.items())",
        "max(set(s.values()))",
        "max(__import__('collections').deque(s.values()))",
        "__import__('heapq').nlargest(1, s.values())",
        "__import__('collections').Counter(s).most_common(1)",
        "__import__('functools').reduce(max, s.values())",
    ],
)
def test_a_maximum_is_a_choice_in_any_container(write, best):
    assert verdict_on(f"{SCORES}print({best})", write) == "leak-test-reuse"


def test_a_maximum_in_a_filled_array_is_a_choice(write):
    code = KNN + "s = np.zeros((2, 2))\nfor i, j in np.ndindex(2, 2):\n"
    code += "    s[i, j] = Knn(1 + i, p=1 + j).fit(X[:80], y[:80]).score(X[80:], y[80:])\n"
    assert verdict_on(code + "print(s.max())", write) == "leak-test-reuse"
    assert verdict_on(code + "print(f'{s} at best {s.max()}')", write) == "passed"


@pytest.mark.parametrize(
    ("read", "expected"),
    [
        ("true[cuts > 0.5][-1]", "passed"),
        ("true[np.argmin(abs(cuts - 0.5))]", "passed"),
        ("np.mean((risk >= cuts[true >= 0.9][0]) == y[test])", "leak-threshold"),
    ],
)
def test_only_a_cut_off_that_depends_on_the_curve_is_a_choice(write, read, expected):
    code = "risk = model.fit(X[train], y[train]).predict_proba(X[test])[:, 1]\n"
    code += f"false, true, cuts = metrics.roc_curve(y[test], risk)\nprint({read})"
    assert verdict_on(code, write) == expected


def test_a_setting_that_is_typed_from_a_curve(write):
    code = KNN + "s = [Knn(k).fit(X[:80], y[:80]).score(X[80:], y[80:]) for k in range(1, 9)]\n"
    code += "print(s, Knn(K).fit(X[:80], y[:80]).score(X[80:], y[80:]))"
    found = {
        verdict_on(code.replace("K)", f"{k})").replace("print(s,", "print(s)\nprint("), write)
        for k in range(1, 9)
    }
    assert found == {"passed", "leak-test-reuse?"}


def test_a_screen_by_cox_models_is_selection(write):
    code = """
        from lifelines import CoxPHFitter
        from lifelines.utils import concordance_index
        data = pd.DataFrame(X[:, :4], columns=list("abcd")).assign(e=y, t=rng.random(120))
        p = {c: CoxPHFitter().fit(data[[c, "t", "e"]], "t", "e").summary.p[c] for c in "abcd"}
        data = data[[min(p, key=p.get), "t", "e"]]
        risk = CoxPHFitter().fit(data[:80], "t", "e").predict_partial_hazard(data[80:])
        print(concordance_index(data.t[80:], -risk, data.e[80:]))"""
    assert verdict_on(code, write) == "leak-selection"


@pytest.mark.parametrize(("used", "expected"), [("a", "passed"), ("b", "leak-preprocessing")])
def test_filling_in_place_touches_only_the_columns_with_missing_values(write, used, expected):
    code = "data = pd.DataFrame({'a': X[:, 0], 'b': np.where(y, X[:, 1], np.nan)})\n"
    code += f"data.fillna(data.b.median(), inplace=True); X = data[[{used!r}]]"
    assert verdict_on(code + VALIDATE, write) == expected


@pytest.mark.parametrize(
    "count",
    [
        "right = 0\nfor i in range(40):\n    if guess[i] == y[80 + i]:\n        right += 1",
        "right = 0\nfor a, b in zip(guess, y[test]):\n    right += int(a == b)",
        "right = sum(1 for i in range(40) if guess[i] == y[80 + i])",
        "right = sum(a == b for a, b in zip(guess, y[test]))",
    ],
)
def test_a_count_of_right_answers_is_a_score(write, count):
    code = f"guess = model.fit(X[train], y[train]).predict(X[test])\n{count}\nprint(right / 40)"
    assert verdict_on(code, write) == "passed"
    assert verdict_on(SCREEN + code, write) == "leak-selection"


@pytest.mark.parametrize(
    ("shown", "expected"), [("means, means.max()", "passed"), ("means.max()", "leak-tuning")]
)
def test_the_best_of_a_searchs_table_is_tuning(write, shown, expected):
    code = f"{SEARCH}means = search.fit(X, y).cv_results_['mean_test_score']\nprint({shown})"
    assert verdict_on(code, write) == expected


def test_a_column_that_is_filled_in_place_changes_its_frame_if_pandas_does(write):
    import pandas as pd

    code = "X = pd.DataFrame({'a': np.where(y, X[:, 0], np.nan), 'b': X[:, 1]})\n"
    code += "X['a'].fillna(X['a'].mean(), inplace=True); X = X.fillna(0)"
    expected = "leak-preprocessing" if pd.__version__ < "3" else "passed"
    assert verdict_on(code + VALIDATE, write) == expected


def test_a_grid_that_is_laid_out_from_all_rows_is_no_error(write):
    code = "size = abs(model.fit(X, y).coef_).max()\n"
    code += "search = model_selection.GridSearchCV(LogisticRegression(), {'C': [size, 1]})\n"
    assert verdict_on(code + "print(search.fit(X, y).cv_results_)", write) == "passed"


def test_copies_are_found_among_rounded_measurements(write):
    code = "X = np.array((X[:, :6] * 15).round().tolist() * 2); y = np.tile(y, 2)"
    assert verdict_on(code + VALIDATE, write) == "leak-overlap"
    assert verdict_on(code.replace("* 15", "/ 2") + VALIDATE, write) == "passed"


CANDIDATES = """
for k in (1, 3, 5):
    fitted = Knn(k).fit(X[:50], y[:50])
    keep(fitted.score(X[ROWS], y[ROWS]) + k, fitted)
print(BEST.score(X[test], y[test]))"""


@pytest.mark.parametrize(
    ("keeper", "best"),
    [
        (
            "class Keeper:\n    best = 0\n    def __call__(self, score, fitted):\n"
            "        if score > self.best: self.best = score; self.model = fitted\nkeep = Keeper()",
            "keep.model",
        ),
        (
            "import joblib\nbest = 0\ndef save(fitted): joblib.dump(fitted, 'm')\n"
            "def keep(score, fitted):\n    global best\n"
            "    if score > best: best = score; save(fitted)",
            "joblib.load('m')",
        ),
        (
            "import dataclasses\nResult = dataclasses.make_dataclass('Result', ['score', "
            "'model'])\n"
            "kept = []\ndef keep(*both): kept.append(Result(*both))",
            "max(kept, key=lambda each: each.score).model",
        ),
    ],
    ids=["an object", "a checkpoint", "records"],
)
def test_a_helper_that_keeps_the_best_model(write, keeper, best):
    code = KNN + keeper + CANDIDATES.replace("BEST", best)
    assert verdict_on(code.replace("ROWS", "test"), write) == "leak-test-reuse"
    assert verdict_on(code.replace("ROWS", "50:80"), write) == "passed"


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (SCREEN + "np.savez('a', X=X)\nwith np.load('a.npz') as f: X = f['X']", "leak-selection"),
        (
            "with open('a.txt', 'w') as f: print(X.std(axis=0).argmax(), file=f)\n"
            "X = X[:, [int(open('a.txt').readline())]]",
            "leak-selection",
        ),
        ("X = {k: v.astype('f') for k, v in dict(all=X).items()}['all']", "passed"),
        ("old, X = pd.DataFrame(X), pd.DataFrame(); X['a'] = old[0]; X['b'] = old[1]", "passed"),
        ("X = np.c_[pd.Series(X[:, 0]).tolist(), X[:, 1]]", "passed"),
        (
            "X = pd.DataFrame(X)\nfor c in X:\n    if X[c].corr(pd.Series(y)) < 0: X[c] = -X[c]",
            "leak-preprocessing",
        ),
        (
            "import functools\n@functools.cache\ndef stored(): return X / X.std()\n"
            "import threading; (t := threading.Thread(target=stored)).start(); t.join(); X = "
            "stored()",
            "not assessed",
        ),
    ],
    ids=range(7),
)
def test_an_idiom(write, code, expected):
    assert verdict_on(code + VALIDATE, write) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [("np.arange(80)", "passed"), ("np.flatnonzero(np.arange(120) % 4)", "leak-group")],
)
def test_slices_of_one_scan_are_one_patient(write, rows, expected):
    code = """
        import nibabel
        for n in range(30):
            nibabel.save(nibabel.Nifti1Image(rng.random((2, 2, 4)), np.eye(4)), f"{n}.nii")
    """
    verdict_on(code, write)
    code = f"""
        import nibabel
        scans = [nibabel.load(f"{{n}}.nii").get_fdata() for n in range(30)]
        X = np.array([scan[:, :, z].ravel() for scan in scans for z in range(4)])
        train = {rows}; test = np.setdiff1d(np.arange(120), train)
        {HOLD_OUT.strip()}"""
    assert verdict_on(code, write) == expected


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (
            SEARCH + "kept = {}; kept['a'] = search.fit(X[train], y[train]).best_estimator_\n"
            "for each in kept.values(): print(each.score(X[test], y[test]))",
            "passed",
        ),
        (
            SCORES
            + "s = list(s.values()); print(pd.Series({'mean': np.mean(s), 'max': np.max(s)}))",
            "passed",
        ),
        (
            SEARCH + "search.fit(X, y); print(search.cv_results_)\nprint(search.best_score_)",
            "leak-tuning?",
        ),
        (
            "from sklearn.ensemble import GradientBoostingRegressor as Boost\n"
            "for guess in Boost(n_estimators=2).fit(X[train], y[train]).staged_predict(X[test]):\n"
            "    print(metrics.r2_score(y[test], guess))",
            "passed",
        ),
    ],
    ids=range(4),
)
def test_honest_ways_to_report_several_models(write, code, expected):
    assert verdict_on(code, write) == expected
