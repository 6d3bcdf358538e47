"""An audit as text and as JSON."""

from __future__ import annotations

import shlex
from collections import Counter, defaultdict
from dataclasses import asdict
from itertools import groupby
from typing import TYPE_CHECKING, Any

from radcheck.findings import AuditResult, Finding, Severity
from radcheck.report.terminal import paragraph, printable

if TYPE_CHECKING:
    from radcheck.audit.draft_study import Draft


def audit_json(result: AuditResult) -> dict[str, Any]:
    return {"format": 1, **asdict(result)}


def audit_text(result: AuditResult) -> str:
    shape = f"{result.rows} rows, {result.columns} columns"
    shape += f", and {result.test_rows} test rows" * bool(result.test_rows)
    blocks = [f"Audit of {printable(result.source)}: {shape}"]
    for (severity, rule), group in groupby(result.findings, lambda f: (f.severity, f.rule)):
        findings = list(group)
        lines = [f"{severity.upper()} {rule}"]
        lines += [paragraph(_seen(finding, result.source), "Seen:   ") for finding in findings]
        lines.append(paragraph(findings[0].consequence, "Effect: "))
        lines.append(paragraph(findings[0].fix, "Repair: "))
        blocks.append("\n".join(lines))
    if result.passed:
        blocks.append("Passed\n" + paragraph(", ".join(result.passed)))
    if result.waived:
        waivers = (paragraph(each.reason, f"{each.finding.rule}: ") for each in result.waived)
        blocks.append("\n".join(["Waived", *waivers]))
    by_reason = defaultdict(list)
    for each in result.not_assessed:
        by_reason[each.reason].append(each.rule)
    if by_reason:
        lines = ["Not assessed"]
        for reason, rules in by_reason.items():
            lines += [paragraph(", ".join(rules)), paragraph(reason, indent=6)]
        blocks.append("\n".join(lines))
    counts = Counter(finding.severity for finding in result.findings)
    tally = ", ".join(f"{counts[each]} {each}{'s' * (counts[each] != 1)}" for each in Severity)
    blocks.append(f"Findings: {tally}. Rules not assessed: {len(result.not_assessed)}.")
    return "\n\n".join(blocks)


def draft_text(draft: Draft) -> str:
    rules = ", ".join(dict.fromkeys(finding.rule for finding in draft.undeclared))
    left = f" What a schema cannot declare is listed at the end of the study file: {rules}."
    review = f"Read both: the schema accepts what the data hold today.{left * bool(rules)}"
    return "\n".join(
        [
            f"Wrote {printable(str(draft.study))} and {printable(str(draft.schema))}.",
            paragraph(review, indent=0),
            f"Then: radcheck audit --study {printable(shlex.quote(str(draft.study)))}",
        ]
    )


def _seen(finding: Finding, source: str) -> str:
    row, line = finding.location.row, finding.location.line
    if row is None:
        return finding.message
    elsewhere = f" of {finding.location.file}" * (finding.location.file not in (None, source))
    return f"{finding.message} First in row {row}{f' (line {line})' if line else ''}{elsewhere}."
