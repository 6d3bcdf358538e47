import json
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from radcheck.contracts import get_contract
from radcheck.grading import built_in_labs, score_lab, score_task, start_lab

import independent
from support import run

LABS = built_in_labs()


def test_the_four_labs_are_listed(cli):
    listed = json.loads(cli("lab", "list", "--format", "json").out)["labs"]
    assert {lab["name"] for lab in listed} == {
        "copula",
        "conditioning",
        "leakage",
        "competing-risks",
    }
    assert all(lab["objectives"] for lab in listed)


@pytest.mark.parametrize("name", LABS)
def test_the_starter_scores_nothing_and_a_solution_everything(name, tmp_path):
    start_lab(name, tmp_path)
    assert score_lab(tmp_path).score == 0
    shutil.copy(independent.__file__, tmp_path / "solution.py")
    assert score_lab(tmp_path).score == 10


@pytest.mark.parametrize("name", LABS)
def test_constants_score_nothing_and_every_mistake_loses_marks(name):
    for contract in map(get_contract, {task.contract for task in LABS[name].tasks}):
        tasks = [task for task in LABS[name].tasks if task.contract == contract.name]

        def scores(function, contract=contract, tasks=tasks):
            solution = SimpleNamespace(**{contract.function_name: function})
            return (score_task(task, solution) for task in tasks)

        zeros = scores(lambda *call, shape=contract.shape: np.zeros(shape(*call)))
        assert sum(each.score for each in zeros) == 0
        for mistake in contract.mistakes:
            assert not all(each.passed for each in scores(mistake.function)), mistake.name


@pytest.mark.parametrize("name", LABS)
def test_the_handouts_experiment_draws_its_plot(name, tmp_path):
    start_lab(name, tmp_path)
    shutil.copy(independent.__file__, tmp_path / "solution.py")
    (code,) = re.findall(r"```python\n(.*?)```", (tmp_path / "handout.md").read_text("utf-8"), re.S)
    (tmp_path / "experiment.py").write_text(code, "utf-8")
    result = run(cwd=tmp_path, module="experiment", MPLBACKEND="agg")
    assert result.returncode == 0, result.stderr
    assert (tmp_path / f"{name}.png").stat().st_size > 10_000


@pytest.mark.parametrize("workers", [[], ["-n", "1"]])
def test_pytest_and_lab_check_print_the_same_score(cli, tmp_path, workers):
    cli("lab", "start", "conditioning", "work")
    (tmp_path / "work/solution.py").write_text(
        "import numpy as np\ndef least_squares(X, y): return np.linalg.solve(X.T @ X, X.T @ y)"
    )
    by_pytest, by_check = (
        run(*workers, cwd=tmp_path / "work", module="pytest"),
        cli("lab", "check", "work"),
    )
    table = by_check.out[by_check.out.index("Score for") :]
    assert re.findall(r"\d+ / \d+", table) == ["3 / 3", "1 / 1", "0 / 6", "4 / 10"]
    assert table in by_pytest.stdout
    assert "normal-equations" in by_pytest.stdout
    assert by_pytest.returncode == by_check.status == 1


def test_start_never_overwrites(cli, tmp_path):
    cli("lab", "start", "copula", "work")
    (tmp_path / "work/solution.py").write_text("my work")
    (tmp_path / "work/handout.md").unlink()
    assert "kept" in cli("lab", "start", "copula", "work").out
    assert (tmp_path / "work/handout.md").exists()
    assert cli("lab", "start", "leakage", "work").status == 2
    assert (tmp_path / "work/solution.py").read_text() == "my work"


@pytest.mark.parametrize(
    ("code", "message"),
    [("def f(:", "SyntaxError"), ("def empirical_copla(): ...", "'empirical_copla'")],
)
def test_a_solution_that_does_not_load_scores_nothing_and_says_why(cli, tmp_path, code, message):
    cli("lab", "start", "copula", ".")
    (tmp_path / "solution.py").write_text(code)
    result = json.loads(cli("lab", "check", "--format", "json").out)
    assert result["score"] == 0
    assert message in result["tasks"][0]["problem"]
