"""`radcheck lab`."""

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

app = typer.Typer(help="List, start and grade labs.", no_args_is_help=True)


@app.command("list")
def list_labs(form: FormatOption = Format.TEXT, output: OutputOption = None) -> None:
    """List the labs."""
    from radcheck.grading.lab import built_in_labs

    labs = built_in_labs().values()
    emit(
        form,
        output,
        lambda: "\n".join(f"{lab.name:<18}{lab.title}" for lab in labs),
        lambda: {"labs": [lab.model_dump(include={"name", "title", "objectives"}) for lab in labs]},
    )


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
    form: FormatOption = Format.TEXT,
    output: OutputOption = None,
) -> None:
    """Grade a lab, as `pytest` in its folder does."""
    from radcheck.grading import score_lab
    from radcheck.grading.lab import HANDOUT, LAB_FILE
    from radcheck.report.scores import score_json, score_text

    refuse_to_overwrite(output, [*folder.glob("*.py"), folder / HANDOUT, folder / LAB_FILE])
    keep_hypothesis_out_of_the_working_directory(context)
    result = score_lab(folder)
    emit(form, output, lambda: score_text(result), lambda: score_json(result))
    raise typer.Exit(int(not result.passed))
