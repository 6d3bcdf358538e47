"""A lab's score as a report."""

from typing import Any

from radcheck.findings import Finding, Location, Severity
from radcheck.grading import LabScore, TaskScore
from radcheck.report.model import About, Report
from radcheck.report.terminal import paragraph, printable, score_table
from radcheck.report.verdicts import verdict_json, verdict_text


def as_report(result: LabScore) -> Report:
    findings = [
        Finding(
            each.task.name,
            Severity.ERROR,
            (),
            1,
            f"It scores {each.score:.3g} of {each.task.points:g}.",
            "",
            "",
            each.verdict.location if each.verdict is not None else Location(),
            detail=task_text(each),
        )
        for each in result.tasks
        if not each.passed
    ]
    return Report(
        title=f"The {result.lab.name} lab",
        subject=result.lab.title,
        findings=findings,
        passed=[each.task.name for each in result.tasks if each.passed],
        not_assessed=(),
        about={each.task.name: About(each.task.title) for each in result.tasks},
        data=lambda: score_json(result),
        text=lambda: score_text(result),
        verdict=f"The score is {result.score:.3g} of {result.lab.max_score:g}.",
    )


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
