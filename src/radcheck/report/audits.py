"""An audit as text and as JSON."""

from collections import Counter
from dataclasses import asdict
from itertools import groupby
from typing import Any

from radcheck.findings import AuditResult, Finding, Severity
from radcheck.report.terminal import paragraph, printable


def audit_json(result: AuditResult) -> dict[str, Any]:
    return {"format": 1, **asdict(result)}


def audit_text(result: AuditResult) -> str:
    blocks = [f"Audit of {printable(result.source)}: {result.rows} rows, {result.columns} columns"]
    for (severity, rule), group in groupby(result.findings, lambda f: (f.severity, f.rule)):
        findings = list(group)
        lines = [f"{severity.upper()} {rule}"]
        lines += [paragraph(_seen(finding), "Seen:   ") for finding in findings]
        lines.append(paragraph(findings[0].consequence, "Effect: "))
        lines.append(paragraph(findings[0].fix, "Repair: "))
        blocks.append("\n".join(lines))
    if result.passed:
        blocks.append("Passed\n" + paragraph(", ".join(result.passed)))
    if result.not_assessed:
        reasons = (paragraph(each.reason, f"{each.rule}: ") for each in result.not_assessed)
        blocks.append("\n".join(["Not assessed", *reasons]))
    counts = Counter(finding.severity for finding in result.findings)
    tally = ", ".join(f"{counts[each]} {each}{'s' * (counts[each] != 1)}" for each in Severity)
    blocks.append(f"Findings: {tally}. Rules not assessed: {len(result.not_assessed)}.")
    return "\n\n".join(blocks)


def _seen(finding: Finding) -> str:
    row, line = finding.location.row, finding.location.line
    if row is None:
        return finding.message
    return f"{finding.message} First in row {row}{f' (line {line})' if line else ''}."
