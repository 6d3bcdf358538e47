"""`radcheck trace`."""

from pathlib import Path
from typing import Annotated

import typer

from radcheck.cli.options import (
    FailOnOption,
    IdOption,
    IgnoreOption,
    SelectOption,
    SubjectPattern,
    column_option,
)
from radcheck.cli.output import AlsoOption, Destinations, FormatOption, OutputOption
from radcheck.errors import InputError
from radcheck.findings import Severity


def trace(
    script: Annotated[str | None, typer.Argument(help="A Python script or a notebook.")] = None,
    arguments: Annotated[
        list[str] | None, typer.Argument(help="The script's own, after --.")
    ] = None,
    module: Annotated[
        str | None, typer.Option("-m", metavar="MODULE", help="Run a module, as python -m does.")
    ] = None,
    then: Annotated[
        list[str] | None,
        typer.Option(metavar="SCRIPT", help="A later stage of the same analysis. Repeatable."),
    ] = None,
    include: Annotated[
        list[str] | None,
        typer.Option(metavar="PACKAGE", help="Trace this installed package as your own code."),
    ] = None,
    id: IdOption = None,
    subject_pattern: SubjectPattern = None,
    time: Annotated[str | None, column_option("When a row was measured.")] = None,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    timeout: Annotated[float | None, typer.Option(help="Stop it after so many seconds.")] = None,
    reruns: Annotated[
        int,
        typer.Option(
            help="Run it 5 or more times again with shuffled labels, side effects and all."
        ),
    ] = 0,
    log: Annotated[Path | None, typer.Option(help="A new file for what the script prints.")] = None,
    fail_on: FailOnOption = None,
    form: FormatOption = None,
    output: OutputOption = None,
    also: AlsoOption = None,
) -> None:
    """Run a script unchanged, and find where held-out rows reach a fitting decision."""
    from radcheck.project import project_defaults
    from radcheck.report.results.traces import as_report
    from radcheck.trace import trace

    words = [*filter(None, [module, script]), *(arguments or ())]
    if not words:
        raise InputError("Name a script, or a module with -m.")
    destinations = Destinations(form, output, also)
    destinations.check(map(Path, [words[0], *(then or ())]), log)
    defaults = project_defaults(Path()).tracing
    result = trace(
        words[0],
        words[1:],
        module=bool(module),
        then=then or (),
        id=id,
        time=time,
        subject_pattern=subject_pattern,
        include=[*(include or ()), *defaults.get("include", ())],
        select=select or defaults.get("select", ()),
        # As in the audit, to select rules sets aside the project's list of ignored ones.
        ignore=ignore or (() if select else defaults.get("ignore", ())),
        timeout=timeout,
        reruns=reruns,
        log=log,
    )
    destinations.emit(report := as_report(result, fail_on or Severity.ERROR))
    if result.failure or (result.cannot_judge and not report.fails):
        raise InputError(result.cannot_judge)
    raise typer.Exit(int(report.fails))
