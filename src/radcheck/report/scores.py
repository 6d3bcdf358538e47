"""A lab's score as text and as JSON."""

from typing import Any

from radcheck.grading import LabScore, TaskScore
from radcheck.report.terminal import paragraph, printable, score_table
from radcheck.report.verdicts import verdict_json, verdict_text


def task_text(result: TaskScore) -> str:
    if result.verdict is None:
        return paragraph(result.problem or "")
    reasons = [each.reason for each in result.verdict.properties]
    if all("raised NotImplementedError" in reason for reason in reasons):
        return paragraph(f"Not written yet. {reasons[0]}")
    return verdict_text(result.verdict)


def score_text(result: LabScore) -> str:
    failures = [
        f"== {printable(each.task.title)} ==\n{task_text(each)}"
        for each in result.tasks
        if not each.passed
    ]
    rows = [(each.task.title, each.score, each.task.points) for each in result.tasks]
    return "\n\n".join([*failures, score_table(result.lab.name, rows, result.lab.max_score)])


def score_json(result: LabScore) -> dict[str, Any]:
    tasks = [
        {
            "name": each.task.name,
            "score": each.score,
            "max_score": each.task.points,
            "problem": each.problem,
            "verdict": None if each.verdict is None else verdict_json(each.verdict),
        }
        for each in result.tasks
    ]
    totals = {"score": result.score, "max_score": result.lab.max_score}
    return {"format": 1, "lab": result.lab.name, **totals, "tasks": tasks}
