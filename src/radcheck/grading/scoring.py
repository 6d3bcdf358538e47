"""Score a solution: each property that passes earns its share of the task's points."""

from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from radcheck.contracts import Status, Verdict, get_contract, verify
from radcheck.contracts.calling import function_in, import_quietly
from radcheck.errors import InputError
from radcheck.findings import ShownInNotebooks
from radcheck.grading.lab import SOLUTION, Lab, Task, load_lab


@dataclass(frozen=True)
class TaskScore:
    task: Task
    verdict: Verdict | None
    problem: str | None = None
    """Why there is no verdict: the solution does not import, or lacks the function."""

    @property
    def score(self) -> float:
        results = self.verdict.properties if self.verdict is not None else ()
        passed = sum(result.status is Status.PASSED for result in results)
        return self.task.points * passed / len(self.task.properties)

    @property
    def passed(self) -> bool:
        return bool(self.verdict)


@dataclass(frozen=True)
class LabScore(ShownInNotebooks):
    lab: Lab
    tasks: tuple[TaskScore, ...]

    @property
    def score(self) -> float:
        return sum(task.score for task in self.tasks)

    @property
    def passed(self) -> bool:
        return all(task.passed for task in self.tasks)


def score_lab(folder: Path) -> LabScore:
    lab = load_lab(folder)
    solution = load_solution(folder)
    return LabScore(lab, tuple(score_task(task, solution) for task in lab.tasks))


def load_solution(folder: Path) -> ModuleType | InputError:
    """A solution that does not import is the student's to mend, so it is scored, not raised."""
    try:
        return import_quietly(str(folder / SOLUTION))
    except InputError as error:
        return error


def score_task(task: Task, solution: ModuleType | InputError) -> TaskScore:
    contract = get_contract(task.contract).only(task.properties)
    if isinstance(solution, InputError):
        return TaskScore(task, None, str(solution))
    try:
        function = function_in(solution, contract.function_name)
    except InputError as error:
        return TaskScore(task, None, f"{SOLUTION}: {error}")
    return TaskScore(task, verify(contract, function))
