"""Assertions for pytest."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from radcheck.contracts import Contract, verify
from radcheck.errors import ContractFailure, NotRepeatable
from radcheck.report.verdicts import verdict_text


def assert_contract(
    contract: Contract | str,
    function: Callable[..., Any] | str,
    *,
    seed: int = 0,
    **options: str | int,
) -> None:
    """Fail, with the smallest failing input, unless `function` meets the contract."""
    __tracebackhide__ = True
    verdict = verify(contract, function, seed=seed, **options)
    if not verdict.passed:
        raise (ContractFailure if verdict.repeatable else NotRepeatable)(verdict_text(verdict))


def lab_tests(test_file: str) -> Callable[..., None]:
    """A test with one case for each task of the lab in the same folder as `test_file`."""
    from radcheck.grading import Task, load_lab, score_task
    from radcheck.grading.scoring import load_solution
    from radcheck.report.scores import task_text

    folder = Path(test_file).parent
    lab = load_lab(folder)
    solution = cache(lambda: load_solution(folder))

    @pytest.mark.parametrize("task", lab.tasks, ids=[task.name for task in lab.tasks])
    def test_task(task: Task, request: pytest.FixtureRequest) -> None:
        result = score_task(task, solution())
        # On the report, where the plugin finds it even when another process ran the test.
        row = (
            lab.name,
            lab.max_score,
            lab.tasks.index(task),
            task.title,
            result.score,
            task.points,
        )
        request.node.user_properties.append(("radcheck_score", row))
        if not result.passed:
            pytest.fail(task_text(result), pytrace=False)

    return test_task
