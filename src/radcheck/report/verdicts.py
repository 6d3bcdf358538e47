"""A contract's verdict as a report."""

import math
import os
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from radcheck.contracts import Contract, Status, Verdict
from radcheck.contracts.judging import close
from radcheck.contracts.verdict import Counterexample, Diagnosis
from radcheck.findings import Finding, NotAssessed, Severity
from radcheck.report.model import About, Report
from radcheck.report.terminal import WIDTH, paragraph, printable

_MOST_VALUES_SHOWN = 60
_MARKS = {Status.PASSED: "pass  ", Status.FAILED: "FAIL  ", Status.NOT_ASSESSED: "n/a   "}


def as_report(verdict: Verdict) -> Report:
    by_status = {s: [each for each in verdict.properties if each.status is s] for s in Status}
    about = {each.name: About(each.claim) for each in verdict.properties}
    broken = {each.name: each.reason for each in by_status[Status.FAILED]}
    example, diagnosis = verdict.counterexample, verdict.diagnosis
    if example and not verdict.repeatable:
        about[example.property] = About("The same input gives the same result.")
        broken[example.property] = example.mismatch.what
    findings = [
        Finding(name, Severity.ERROR, (), 1, reason, "", "", verdict.location)
        for name, reason in broken.items()
    ]
    if example:
        findings[0] = replace(
            findings[0],
            message=example.mismatch.what,
            detail="\n".join(_counterexample(example, verdict.contract)),
            fix=f"{_named(diagnosis)}. {diagnosis.mistake.explanation}" if diagnosis else "",
        )
    return Report(
        title=f"{verdict.contract.name} on {verdict.function}",
        subject=verdict.contract.signature,
        findings=findings,
        passed=[each.name for each in by_status[Status.PASSED]],
        not_assessed=[
            NotAssessed(each.name, each.reason) for each in by_status[Status.NOT_ASSESSED]
        ],
        about=about,
        data=lambda: verdict_json(verdict),
        text=lambda: verdict_text(verdict),
        verdict=f"{'Passed' if verdict.passed else 'FAILED'}: {_tally(verdict)}.",
        location=verdict.location,
        inputs=[os.path.relpath(verdict.location.file)] if verdict.location.file else [],
    )


def _tally(verdict: Verdict) -> str:
    passed = sum(result.status is Status.PASSED for result in verdict.properties)
    return f"{passed} of {len(verdict.properties)} properties passed"


def _named(diagnosis: Diagnosis) -> str:
    how = "The outputs match" if diagnosis.same_outputs else "This looks like"
    return f"{how} a known mistake: {diagnosis.mistake.name}"


def verdict_text(verdict: Verdict) -> str:
    outcome = "passed" if verdict.passed else "FAILED"
    lines = [
        f"{verdict.contract.name} on {printable(verdict.function)}: {outcome} ({_tally(verdict)})"
    ]
    for result in verdict.properties:
        said = f"Not assessed. {result.reason}" if result.status is Status.NOT_ASSESSED else ""
        lines.append(paragraph(f"{result.name}: {said or result.claim}", _MARKS[result.status]))
    if verdict.counterexample:
        lines += ["", *_counterexample(verdict.counterexample, verdict.contract)]
    if diagnosis := verdict.diagnosis:
        lines += ["", _named(diagnosis)]
        lines.append(paragraph(diagnosis.mistake.explanation))
    return "\n".join(lines)


def _counterexample(example: Counterexample, contract: Contract) -> list[str]:
    parameters = contract.parameters
    lines = [f"Smallest failing input found for {example.property}"]
    if example.recipe:
        lines.append(textwrap.indent(example.recipe, "    "))
    for number, call in enumerate(example.calls):
        # Every digit, so that pasting the input gives the same failure.
        shown = [
            _assignment(f"    {name} = ", argument, repr)
            for name, argument, first in zip(parameters, call, example.calls[0], strict=True)
            if number == 0 or argument.tobytes() != first.tobytes()
        ]
        if len(example.calls) > 1:
            again = " changes:" if shown else " has the same input, as it happens."
            lines.append(f"  call {number + 1}{again if number else ':'}")
        lines += shown
    mismatch = example.mismatch
    lines.append(paragraph(mismatch.what))
    if mismatch.expected is not None:
        digits = _digits_to_tell_apart(mismatch.expected, mismatch.actual)
        for lead, value in (("expected: ", mismatch.expected), ("actual:   ", mismatch.actual)):
            lines.append(_assignment(f"    {lead}", value, lambda x: f"{x:.{digits}g}"))
        lines += map(paragraph, _where_it_differs(example, contract))
    return lines


def _where_it_differs(example: Counterexample, contract: Contract) -> Iterator[str]:
    expected, actual = example.mismatch.expected, example.mismatch.actual
    if isinstance(expected, str) or np.shape(expected) != np.shape(actual):
        return
    if (np.isnan(actual) & ~np.isnan(expected)).any():
        yield "A NaN usually comes from 0/0, or from the mean of nothing."
    parts = re.fullmatch(r"\((.*)\)", contract.returns)
    names = parts[1].split(", ") if parts else []
    if (
        names
        and np.shape(expected) == contract.shape(*example.calls[0])
        and len(expected) == len(names)
    ):
        pairs = zip(names, expected, actual, strict=True)
        wrong = [
            name for name, right, given in pairs if not close(right, given, contract.tolerance)
        ]
        yield f"These are {contract.returns}. Wrong: {', '.join(wrong)}."


def _assignment(lead: str, value: Any, spell: Any) -> str:
    if isinstance(value, str):
        return lead + value
    array = np.asarray(value)
    if array.size > _MOST_VALUES_SHOWN:
        return f"{lead}<array of shape {array.shape}>"
    formatter: Any = {"all": lambda each: spell(each.item())}
    return lead + np.array2string(
        array, max_line_width=WIDTH, separator=", ", prefix=lead, formatter=formatter
    )


def _digits_to_tell_apart(expected: Any, actual: Any) -> int:
    alike = not isinstance(expected, str) and np.allclose(expected, actual, rtol=1e-4, atol=0)
    return 15 if alike else 6


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    example, diagnosis = verdict.counterexample, verdict.diagnosis
    return {
        "format": 1,
        "contract": verdict.contract.name,
        "function": verdict.function,
        "seed": verdict.seed,
        "passed": verdict.passed,
        "repeatable": verdict.repeatable,
        "properties": [vars(result) for result in verdict.properties],
        "counterexample": example and _counterexample_json(example, verdict.contract.parameters),
        "mistake": diagnosis
        and {
            "name": diagnosis.mistake.name,
            "explanation": diagnosis.mistake.explanation,
            "same_outputs": diagnosis.same_outputs,
        },
    }


def _counterexample_json(example: Counterexample, parameters: tuple[str, ...]) -> dict[str, Any]:
    def shown(argument: Any) -> Any:
        rebuilt = example.recipe and argument.size > _MOST_VALUES_SHOWN
        return {"shape": argument.shape} if rebuilt else _plain(argument)

    return {
        "property": example.property,
        "recipe": example.recipe,
        "calls": [dict(zip(parameters, map(shown, call), strict=True)) for call in example.calls],
        "message": example.mismatch.what,
        "expected": _plain(example.mismatch.expected),
        "actual": _plain(example.mismatch.actual),
    }


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity, so they are written as text."""
    if isinstance(value, np.ndarray | np.generic):
        return _plain(value.tolist())
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
