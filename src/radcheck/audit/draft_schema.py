"""Draft a Pandera schema that declares the pathologies which a table has today."""

from __future__ import annotations

import re
from collections.abc import Iterator

import numpy as np

from radcheck.audit import names
from radcheck.audit.applicability import structures
from radcheck.audit.non_answers import label_codes
from radcheck.audit.phrases import could_identify, is_shared, may_quote
from radcheck.audit.ranges import quantity_named
from radcheck.audit.study import Study
from radcheck.audit.variables import Kind, Variable
from radcheck.records import Cell, Column, State

_MOST_PLAIN_COLUMNS, _MOST_LEVELS, _MOST_SENTINELS = 200, 40, 10
_WIDTH = 100
# A rare level that reads like a code, and not like a name or a note.
_CODE = re.compile(r"[a-z][a-z_]*|([Ss]ta[gd]e ?|[Gg]rade ?)?[\w+-]{1,4}")
_DECLARES = re.compile("censored=|sentinels=|missing=|checks=")
_PREAMBLE = '''"""A draft, by `radcheck init`, of what these data may hold.

The audit enforces it, and stays quiet about what it declares. So read it before you commit it:
keep a bound, sentinel, code or level only if the analysis handles it, and repair the others.
Add each measurement's unit and limits. Text that could identify a patient has been left out.
"""

import pandera.pandas as pa

from radcheck import checks

schema = pa.DataFrameSchema(
    {
'''


def draft_schema(study: Study) -> str:
    variables = list(study.as_written.values())
    # Thousands of plain features would bury the rest, and the rules go on examining them.
    is_wide = len(variables) > _MOST_PLAIN_COLUMNS
    lines = []
    for each in variables:
        function, arguments = _declaration(study, each)
        if (
            not is_wide
            or function == "checks.category"
            or any(_DECLARES.match(a) for a in arguments)
        ):
            lines += _call(f"{each.name!r}: {function}", arguments)
    checks = [line for call in _row_checks(study) for line in _call(*call)]
    strict = "" if is_wide else "    strict=True,  # A new column fails.\n"
    return (
        _PREAMBLE
        + "".join(f"{line}\n" for line in lines)
        + "    },\n    checks=[\n"
        + "".join(f"{line}\n" for line in checks)
        + f"    ],\n{strict})\n"
    )


def _declaration(study: Study, variable: Variable) -> tuple[str, list[str]]:
    column = variable.column
    nullable = ["nullable=True"] * column.has(State.MISSING)
    codes = [code.value for code in study.missing_codes.get(column.name, ())]
    coded = [f"missing=[{', '.join(f'{code:.15g}' for code in codes)}]"] * bool(codes)
    labels = sorted(set(label_codes(study).get(column, {}).values()))
    spelled = ", ".join([*(f"{code:.15g}" for code in codes), *map(repr, labels)])
    plain = [f"checks=checks.missing_codes({spelled})"] * bool(spelled) + nullable
    if column.name in study.identifiers or column.name in names.PROVENANCE:
        return "pa.Column", plain
    is_flag = set(variable.values[:3].tolist()) == {0, 1} and not column.has(State.SENTINEL)
    has_levels = variable.kind is Kind.CATEGORY or is_flag or column.is_constant
    if has_levels and (levels := _levels(study, column)) is not None:
        return "checks.category", levels + coded + nullable
    if variable.kind is not Kind.NUMBER:
        return "pa.Column", plain
    bounds = {
        f"{c.direction}{c.bound!r}".removesuffix(".0")
        for c in column.distinct(State.CENSORED).values()
    }
    words = column.distinct(State.SENTINEL, State.NOT_APPLICABLE)
    sentinels = {(cell.text or "").strip() for cell in words.values()}
    arguments = [repr(_unit(study.variables[column.name]))]
    arguments += [f"censored={sorted(bounds)!r}"] * bool(bounds)
    arguments += [f"sentinels={sorted(sentinels)!r}"] * bool(sentinels)
    safe = len(words) <= _MOST_SENTINELS and all(
        may_quote(study, (cell.text or "").strip(), column.codes == code)
        for code, cell in words.items()
    )
    # What cannot be declared is left for the rules to go on reporting.
    if not safe or any(map(could_identify, bounds)) or not _respects_its_bounds(variable):
        return "pa.Column", plain
    return "checks.measurement", arguments + coded + nullable


def _levels(study: Study, column: Column) -> list[str] | None:
    if len(column.distinct_texts) > _MOST_LEVELS or names.names_people(column.name):
        return None
    cells = {code: c for code, c in column.distinct().items() if c.state is not State.MISSING}
    rare = 0
    for code, cell in cells.items():
        text, rows = (cell.text or "").strip(), column.codes == code
        if could_identify(text):
            return None
        if not is_shared(study, rows) and not may_quote(study, text, rows):
            rare += 1
            if not _CODE.fullmatch(text) or 2 * rare > len(cells):
                return None
    return sorted({_literal(cell) for cell in cells.values()})


def _literal(cell: Cell) -> str:
    return repr(cell.text) if cell.number is None else repr(cell.number).removesuffix(".0")


def _unit(variable: Variable) -> str:
    quantity = quantity_named(variable.name) if variable.known else None
    unit = quantity and quantity.unit_at(variable.median, variable.name)
    return unit.name if unit and not unit.name.startswith("as a") else ""


def _respects_its_bounds(variable: Variable) -> bool:
    cells = variable.column.distinct(State.CENSORED).values()
    low, high = ([c.bound or 0 for c in cells if side in (c.direction or "")] for side in "<>")
    values = variable.values
    return not ((values < min(low, default=-np.inf)) | (values > max(high, default=np.inf))).any()


def _row_checks(study: Study) -> Iterator[tuple[str, list[str]]]:
    if study.id is not None and np.array_equal(
        np.sort(study.id.identities), np.arange(study.table.rows)
    ):
        yield "checks.unique_key", [repr(study.id.name)]
    for found in structures(study):
        driver = found.driver
        inside = np.append(found.explaining, False)[found.levels.codes]
        if driver is study.id or _levels(study, driver) is None or not found.absent[inside].all():
            continue
        levels = sorted(
            {_literal(driver.distinct_cell(code)) for code in np.unique(driver.codes[inside])}
        )
        exact = not (found.absent & ~inside & (driver.states != State.MISSING)).any()
        check = (
            "not_applicable_when"
            if exact and found.state is State.NOT_APPLICABLE
            else "missing_when"
        )
        for column in found.columns:
            if column.name not in study.missing_codes:
                yield f"checks.{check}", [repr(column.name), repr(driver.name), *levels]


def _call(function: str, arguments: list[str]) -> list[str]:
    indent = " " * 8
    if len(line := f"{indent}{function}({', '.join(arguments)}),") <= _WIDTH:
        return [line]
    return [f"{indent}{function}(", *(f"{indent}    {each}," for each in arguments), f"{indent}),"]
