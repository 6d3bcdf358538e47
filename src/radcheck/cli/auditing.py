"""`radcheck audit` and `init`. Each option is the study file's setting of the same name."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from radcheck.cli.options import (
    DecimalOption,
    Encoding,
    FailOnOption,
    HeaderRow,
    IdOption,
    IgnoreOption,
    RulesOption,
    SelectOption,
    SubjectPattern,
    column_option,
    level_option,
)
from radcheck.cli.output import AlsoOption, Destinations, FormatOption, OutputOption
from radcheck.errors import InputError
from radcheck.writing import Kind, require_replaceable, write


class Dates(StrEnum):
    DAY_FIRST = "day-first"
    MONTH_FIRST = "month-first"
    YEAR_FIRST = "year-first"


_DATA = "Delimited text, Excel, JSON, Parquet, Stata, SPSS or SAS; also gzipped."
Outcome = Annotated[str | None, column_option("The label or number to be predicted.")]
Time = Annotated[
    list[str] | None, column_option("Follow-up. If repeated, a row's first value counts.")
]
Event = Annotated[str | None, column_option("How follow-up ended.")]
EventLevel = Annotated[
    list[str] | None, level_option("The value that means the event. Repeatable.")
]
CensoredLevel = Annotated[
    list[str] | None, level_option("The value that means censored. Repeatable.")
]
DictionaryOption = Annotated[
    Path | None, typer.Option(help="A data dictionary: REDCap's, or a table of names and limits.")
]
Site = Annotated[str | None, column_option("The hospital, scanner or protocol.")]
Sheet = Annotated[str | None, typer.Option(help="A workbook's sheet, by name or from 1.")]
Header = Annotated[bool | None, typer.Option(help="Whether the first row names the columns.")]
DatesOption = Annotated[Dates | None, typer.Option(help="The order of the parts in 01/02/03.")]
LastYear = Annotated[
    int | None, typer.Option(metavar="YEAR", help="The latest year that two digits can mean.")
]
ShowValues = Annotated[
    bool | None,
    typer.Option("--show-values", help="Quote any cell, even if it could identify a patient."),
]


def audit(
    context: typer.Context,
    data: Annotated[Path | None, typer.Argument(help=_DATA)] = None,
    study: Annotated[Path | None, typer.Option(help="A study file. Options override it.")] = None,
    schema: Annotated[
        str | None, typer.Option(help="A shipped schema, or a Python file that defines `schema`.")
    ] = None,
    dictionary: DictionaryOption = None,
    dictionary_sheet: Sheet = None,
    id: IdOption = None,
    subject_pattern: SubjectPattern = None,
    outcome: Outcome = None,
    time: Time = None,
    event: Event = None,
    event_level: EventLevel = None,
    censored_level: CensoredLevel = None,
    site: Site = None,
    test: Annotated[
        Path | None, typer.Option(help="The test set; DATA is then for training.")
    ] = None,
    split: Annotated[str | None, column_option("Marks the test rows.")] = None,
    test_level: Annotated[
        list[str] | None, level_option("The value of --split for test rows. Repeatable.")
    ] = None,
    predictors: Annotated[
        list[str] | None,
        column_option("A model's input. A * stands for any text. Repeatable.", "--predictor"),
    ] = None,
    prediction: Annotated[
        list[str] | None, column_option("A model's predicted risk. Repeatable.")
    ] = None,
    horizon: Annotated[float | None, typer.Option(help="The time that the risk is for.")] = None,
    origin: Annotated[str | None, column_option("The date of time 0, if times are dates.")] = None,
    entry: Annotated[str | None, column_option("When each patient joined the study.")] = None,
    exposure: Annotated[str | None, column_option("A treatment whose effect is estimated.")] = None,
    exposure_time: Annotated[str | None, column_option("When that treatment began.")] = None,
    competing: Annotated[str | None, column_option("Another event that ends follow-up.")] = None,
    visits: Annotated[str | None, column_option("A count of follow-up contacts.")] = None,
    rules: RulesOption = None,
    sheet: Sheet = None,
    header: Header = None,
    header_row: HeaderRow = None,
    decimal: DecimalOption = None,
    dates: DatesOption = None,
    last_year: LastYear = None,
    encoding: Encoding = None,
    show_values: ShowValues = None,
    select: SelectOption = None,
    ignore: IgnoreOption = None,
    baseline: Annotated[
        Path | None, typer.Option(help="Fail only on findings that are new, or worse than here.")
    ] = None,
    update_baseline: Annotated[
        bool, typer.Option("--update-baseline", help="Accept today's findings into the baseline.")
    ] = False,
    fail_on: FailOnOption = None,
    form: FormatOption = None,
    output: OutputOption = None,
    also: AlsoOption = None,
    export_rows: Annotated[
        Path | None,
        typer.Option(help="Write the offending rows, with their ids, to a new CSV file."),
    ] = None,
) -> None:
    """Find what is wrong with a study's data."""
    from radcheck.audit.run import examine, record_baseline
    from radcheck.audit.settings.load_study import assemble
    from radcheck.audit.settings.plan import load_plan
    from radcheck.project import project_defaults
    from radcheck.report.offending_rows import offending_rows
    from radcheck.report.progress import status
    from radcheck.report.results.audits import as_report

    defaults = project_defaults(Path())
    study = study or defaults.study or (None if data else next(Path().glob("study.toml"), None))
    ours = ("study", "update_baseline", "fail_on", "form", "output", "also", "export_rows")
    plan = load_plan(study, _settings(context, *ours), defaults.settings)
    if update_baseline and plan.baseline is None:
        raise InputError("Name the file to write with --baseline.")
    if export_rows:
        require_replaceable(export_rows, Kind.NEW)
    destinations = Destinations(form, output, also)
    inputs = [Path(each) for each in plan.inputs if Path(each) != plan.baseline]
    destinations.check(inputs, export_rows, plan.baseline)
    with status("Reading") as progress:
        assembled = assemble(plan)
        if update_baseline and plan.baseline:
            result = record_baseline(assembled, plan.baseline, progress)
        else:
            result = examine(assembled, progress)
    if export_rows:
        write(export_rows, offending_rows(result, assembled.table, plan.id), Kind.NEW, private=True)
    report = as_report(result, fail_on or defaults.fail_on)
    destinations.emit(report)
    if result.cannot_judge:
        raise InputError(result.cannot_judge)
    raise typer.Exit(int(report.fails))


def init(
    context: typer.Context,
    data: Annotated[Path, typer.Argument(help=_DATA)],
    to: Annotated[Path, typer.Option(help="The folder for the two files.")] = Path(),
    dictionary: DictionaryOption = None,
    dictionary_sheet: Sheet = None,
    id: IdOption = None,
    subject_pattern: SubjectPattern = None,
    outcome: Outcome = None,
    time: Time = None,
    event: Event = None,
    event_level: EventLevel = None,
    censored_level: CensoredLevel = None,
    site: Site = None,
    sheet: Sheet = None,
    header: Header = None,
    header_row: HeaderRow = None,
    decimal: DecimalOption = None,
    dates: DatesOption = None,
    last_year: LastYear = None,
    encoding: Encoding = None,
    show_values: ShowValues = None,
) -> None:
    """Draft a study file, and a schema that declares what the audit finds. Overwrites nothing."""
    from radcheck.audit.settings.draft_study import write_draft
    from radcheck.report.results.audits import draft_text

    print(draft_text(write_draft(data, to, _settings(context, "data", "to"))))


def _settings(context: typer.Context, *others: str) -> dict[str, Any]:
    """The options that were given, apart from `others`."""
    given = {name: value for name, value in context.params.items() if value not in (None, (), [])}
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in given.items()
        if name not in others
    }
