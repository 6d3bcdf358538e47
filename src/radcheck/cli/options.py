"""Options that several commands declare alike."""

from pathlib import Path
from typing import Annotated, Any

import typer


def column_option(text: str, *names: str) -> Any:
    return typer.Option(*names, metavar="COLUMN", help=text)


LabArgument = Annotated[
    str, typer.Argument(metavar="LAB", help="A name from `radcheck lab list`, or a lab's folder.")
]
SeedOption = Annotated[int | None, typer.Option(help="Chooses the cases. By default, 1.")]
CasesOption = Annotated[Path | None, typer.Option(help="The cases.json of an earlier grading.")]
