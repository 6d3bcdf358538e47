"""Run every rule over a study."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radcheck.audit.assembly import assemble
from radcheck.audit.plan import Waiver, load_plan
from radcheck.audit.rule import CannotAssess, Rule, Sighting
from radcheck.audit.rules import RULES
from radcheck.audit.study import Study
from radcheck.errors import InputError, unknown
from radcheck.files import describe, import_file
from radcheck.findings import AuditResult, Finding, NotAssessed, Severity, Waived
from radcheck.records import Table


def audit(
    data: pd.DataFrame | Table | str | os.PathLike[str] | None = None,
    *,
    study: str | os.PathLike[str] | Mapping[str, Any] | None = None,
    **settings: Any,
) -> AuditResult:
    """Audit a file, a table or a data frame.

    `study` is a study file, or a dictionary of the same settings. Any setting can also be given
    by name, as in `id="case_id"`, `outcome="malignant"` or `schema="kits19"`, and then takes
    precedence. A rule that lacks the settings it needs is listed as not assessed.

    Prefer a path to `pd.read_csv`, which has already turned `N/A` into a missing value.
    """
    return examine(assemble(load_plan(study, {"data": data, **settings})))


def examine(study: Study) -> AuditResult:
    rules = all_rules(study.plan.rules)
    for waiver in study.plan.waivers:
        if waiver.rule not in rules:
            raise unknown("rule to waive called", waiver.rule, rules)
    findings, waived, passed, not_assessed = [], [], [], []
    for rule in rules.values():
        found, lacking = _apply(rule, study)
        for finding in sorted(found, key=lambda each: (-each.count, sorted(each.columns))):
            if reasons := [each.reason for each in study.plan.waivers if _covers(each, finding)]:
                waived.append(Waived(finding, reasons[0]))
            else:
                findings.append(finding)
        if lacking:
            not_assessed.append(NotAssessed(rule.id, lacking))
        elif not found:
            passed.append(rule.id)
    return AuditResult(
        source=study.table.file or "a data frame",
        rows=study.table.rows - study.test_rows,
        columns=len(study.table.names),
        findings=tuple(sorted(findings, key=lambda each: each.severity.rank)),
        passed=tuple(passed),
        not_assessed=tuple(not_assessed),
        waived=tuple(waived),
        test_rows=study.test_rows,
    )


def all_rules(own: Iterable[Rule | str | Path] = ()) -> dict[str, Rule]:
    """The built-in rules, then a user's: rules themselves, or Python files that define some."""
    rules = dict(RULES)
    for source in own:
        defined: Iterable[object] = [source]
        if isinstance(source, str | Path):
            # Standard output may be carrying a JSON report.
            with redirect_stdout(sys.stderr):
                defined = vars(import_file(Path(source))).values()
        if not (added := [each for each in defined if isinstance(each, Rule)]):
            raise InputError(f"{source} defines no Rule.")
        for rule in added:
            if rules.setdefault(rule.id, rule) is not rule:
                raise InputError(f"There is already a rule {rule.id!r}. Give yours another id.")
    return rules


def _apply(rule: Rule, study: Study) -> tuple[list[Finding], str | None]:
    found = []
    try:
        # Squaring 1e300 overflows, and the infinity that results is compared correctly.
        with np.errstate(all="ignore"), redirect_stdout(sys.stderr):
            for sighting in rule.look(study):
                found.append(_finding(rule, sighting, study.table))
    except CannotAssess as reason:
        return found, str(reason) or "The rule did not say why."
    except Exception as error:
        if rule.id in RULES:
            raise
        source = Path(getattr(rule.look, "__code__", _apply.__code__).co_filename)
        raise InputError(f"The rule {rule.id} failed: {describe(error, source)}") from error
    return found, None


def _finding(rule: Rule, seen: Sighting, table: Table) -> Finding:
    row = None if seen.first_row is None else int(seen.first_row)
    return Finding(
        rule=rule.id,
        severity=Severity(seen.severity or rule.severity),
        columns=tuple(dict.fromkeys(seen.columns)),
        count=int(seen.count),
        message=seen.message,
        consequence=rule.consequence,
        fix=rule.fix,
        location=table.locate(row, next(iter(seen.columns), None)),
    )


def _covers(waiver: Waiver, finding: Finding) -> bool:
    """A finding that has spread to another column, or grown past the count, is new."""
    named = all(
        any(name == each or fnmatchcase(name, each) for each in waiver.columns)
        for name in finding.columns
    )
    within = waiver.count is None or finding.count <= waiver.count
    return waiver.rule == finding.rule and (named or not waiver.columns) and within
