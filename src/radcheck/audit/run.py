"""Run every rule over a table."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from radcheck.audit.rule import CannotAssess, Rule, Sighting, Study
from radcheck.audit.rules import RULES
from radcheck.errors import InputError
from radcheck.findings import AuditResult, Finding, NotAssessed
from radcheck.records import Table, read_table
from radcheck.records.notation import DecimalMark

if TYPE_CHECKING:
    from pandera.pandas import DataFrameSchema


def audit(
    data: pd.DataFrame | Table | str | os.PathLike[str],
    *,
    id: str | None = None,
    outcome: str | None = None,
    schema: DataFrameSchema | str | Path | None = None,
    decimal: DecimalMark | None = None,
) -> AuditResult:
    """Audit a file, a table or a data frame.

    `id` and `outcome` name columns; rules that need them are otherwise not assessed. `schema` is
    enforced, and the pathologies that it declares are no longer reported.

    Prefer a path to `pd.read_csv`, which has already turned `N/A` into a missing value.
    """
    table = _as_table(data, decimal)
    study = Study(
        table,
        id=None if id is None else table[str(id)],
        outcome=None if outcome is None else table[str(outcome)],
        schema=None if schema is None else _as_schema(schema),
    )
    if study.id is not None and study.id is study.outcome:
        raise InputError(f"{study.id.name} cannot be both the identifier and the outcome.")
    findings, passed, not_assessed = [], [], []
    for rule in RULES.values():
        try:
            found = [_finding(rule, sighting, table) for sighting in rule.look(study)]
        except CannotAssess as reason:
            not_assessed.append(NotAssessed(rule.id, str(reason)))
            continue
        findings += sorted(found, key=lambda each: (-each.count, sorted(each.columns)))
        if not found:
            passed.append(rule.id)
    return AuditResult(
        source=table.file or "a data frame",
        rows=table.rows,
        columns=len(table.names),
        findings=tuple(sorted(findings, key=lambda each: each.severity.rank)),
        passed=tuple(passed),
        not_assessed=tuple(not_assessed),
    )


def _as_table(data: object, decimal: DecimalMark | None) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, pd.DataFrame):
        return Table.from_frame(data, decimal=decimal)
    if isinstance(data, str | os.PathLike):
        return read_table(data, decimal=decimal)
    raise InputError(f"Expected a path or a pandas data frame, not {type(data).__name__}.")


def _as_schema(schema: object) -> DataFrameSchema:
    from radcheck.checks.loading import as_schema, load_schema

    found = load_schema(schema) if isinstance(schema, str | Path) else as_schema(schema)
    if found is None:
        raise InputError(f"Expected a Pandera schema or its name, not {type(schema).__name__}.")
    return found


def _finding(rule: Rule, seen: Sighting, table: Table) -> Finding:
    return Finding(
        rule=rule.id,
        severity=seen.severity or rule.severity,
        columns=tuple(seen.columns),
        count=int(seen.count),
        message=seen.message,
        consequence=rule.consequence,
        fix=rule.fix,
        location=table.locate(seen.first_row),
    )
