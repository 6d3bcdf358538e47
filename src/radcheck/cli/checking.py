"""`radcheck audit`, `verify` and `explain`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from radcheck.cli.output import (
    Format,
    FormatOption,
    OutputOption,
    emit,
    keep_hypothesis_out_of_the_working_directory,
    refuse_to_overwrite,
)
from radcheck.errors import unknown
from radcheck.findings import Severity


class Decimal(StrEnum):
    POINT = "."
    COMMA = ","


def audit(
    data: Annotated[Path, typer.Argument(help="Delimited text, or JSON records.")],
    id: Annotated[str | None, typer.Option(help="The column that identifies a patient.")] = None,
    outcome: Annotated[str | None, typer.Option(help="The column to be predicted.")] = None,
    schema: Annotated[
        str | None, typer.Option(help="A shipped schema, or a Python file that defines `schema`.")
    ] = None,
    decimal: Annotated[
        Decimal | None, typer.Option(help="The decimal mark, where the file leaves it open.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="The file's text encoding.")] = "utf-8",
    fail_on: Annotated[
        Severity, typer.Option(case_sensitive=False, help="The least severity that exits with 1.")
    ] = Severity.ERROR,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Find the pathologies in a study's data."""
    from radcheck.audit import audit
    from radcheck.records import read_table
    from radcheck.report.audits import audit_json, audit_text

    refuse_to_overwrite(output, [data, *([Path(schema)] if schema else [])])
    table = read_table(data, decimal=decimal.value if decimal else None, encoding=encoding)
    result = audit(table, id=id, outcome=outcome, schema=schema)
    emit(form, output, lambda: audit_text(result), lambda: audit_json(result))
    raise typer.Exit(int(result.fails(fail_on)))


def verify(
    context: typer.Context,
    contract: Annotated[str, typer.Argument(help="`radcheck explain` lists them.")],
    function: Annotated[str, typer.Argument(help="FILE.py:FUNCTION or MODULE:FUNCTION.")],
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="A convention, as in ties=breslow."),
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the generated cases.")] = 0,
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Check a function against a contract."""
    from radcheck.contracts import get_contract, verify
    from radcheck.report.verdicts import verdict_json, verdict_text

    refuse_to_overwrite(output, [Path(function.rpartition(":")[0])])
    keep_hypothesis_out_of_the_working_directory(context)
    options = {name: value for name, _, value in (each.partition("=") for each in option or [])}
    verdict = verify(get_contract(contract, **options), function, seed=seed)
    emit(form, output, lambda: verdict_text(verdict), lambda: verdict_json(verdict))
    raise typer.Exit(int(not verdict.passed))


def explain(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list them all.")] = None,
) -> None:
    """Describe a rule or a contract."""
    from radcheck.audit.rules import RULES
    from radcheck.contracts import CONTRACT_NAMES, get_contract
    from radcheck.report.explanations import contract_text, rule_text

    if name is None:
        print("Rules", *RULES, sep="\n  ")
        print("Contracts", *CONTRACT_NAMES, sep="\n  ")
    elif name in RULES:
        print(rule_text(RULES[name]))
    elif name in CONTRACT_NAMES:
        print(contract_text(get_contract(name)))
    else:
        raise unknown("rule or contract", name, [*RULES, *CONTRACT_NAMES])
