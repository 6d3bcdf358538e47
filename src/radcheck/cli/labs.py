"""`radcheck lab`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from radcheck.cli.output import (
    AlsoOption,
    Destinations,
    FormatOption,
    OutputOption,
    keep_hypothesis_out_of_the_working_directory,
)
from radcheck.errors import InputError
from radcheck.findings import Location
from radcheck.report.formats import Format, as_json

app = typer.Typer(help="List, start and grade labs.", no_args_is_help=True)


@app.command("list")
def list_labs(form: FormatOption = None, output: OutputOption = None) -> None:
    """List the labs."""
    from radcheck.grading.lab import built_in_labs

    labs = built_in_labs().values()
    destinations = Destinations(form, output)
    destinations.check([])
    if (form := destinations.form) not in (Format.TEXT, Format.JSON):
        raise InputError("The list of labs comes as text or json.")
    data = {"labs": [lab.model_dump(include={"name", "title", "objectives"}) for lab in labs]}
    text = "\n".join(f"{lab.name:<18}{lab.title}" for lab in labs)
    destinations.write(as_json(data) if form is Format.JSON else text)


@app.command()
def start(lab: str, folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write a lab's handout, starter and test file. Existing files are kept."""
    from radcheck.grading.lab import HANDOUT, SOLUTION, start_lab

    for file, written in start_lab(lab, folder).items():
        print(f"wrote {folder / file}" if written else f"kept  {folder / file} (already there)")
    print(f"\nRead {HANDOUT}, fill in {SOLUTION}, and run `pytest` in {folder}.")


@app.command()
def check(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path(),
    form: FormatOption = None,
    output: OutputOption = None,
    also: AlsoOption = None,
) -> None:
    """Grade a lab, as `pytest` in its folder does."""
    from radcheck.grading import score_lab
    from radcheck.grading.lab import HANDOUT, LAB_FILE, SOLUTION
    from radcheck.report.scores import as_report

    destinations = Destinations(form, output, also)
    destinations.check([*folder.glob("*.py"), folder / HANDOUT, folder / LAB_FILE])
    keep_hypothesis_out_of_the_working_directory(context)
    result = score_lab(folder)
    solution = str(folder / SOLUTION)
    destinations.emit(replace(as_report(result), location=Location(solution), inputs=[solution]))
    raise typer.Exit(int(not result.passed))
