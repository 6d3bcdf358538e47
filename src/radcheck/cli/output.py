"""Where a command's report goes, and in what form."""

import json
import os
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from radcheck.errors import InputError


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False)]
OutputOption = Annotated[Path | None, typer.Option(help="Write the report to this file.")]


def refuse_to_overwrite(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.exists():
        for each in inputs:
            if each.exists() and output.samefile(each):
                raise InputError(f"--output would overwrite the input {each}.")


def emit(
    form: Format, output: Path | None, text: Callable[[], str], data: Callable[[], dict[str, Any]]
) -> None:
    report = json.dumps(data(), indent=2, allow_nan=False) if form is Format.JSON else text()
    if output is None:
        print(report)
        return
    try:
        _write(output, f"{report}\n")
    except OSError as error:
        raise InputError(f"Could not write {output}: {error.strerror}.") from None


def _write(path: Path, text: str) -> None:
    """Replace a file whole or not at all. A pipe or a device is simply written to."""
    if path.exists() and not path.is_file():
        path.write_text(text, "utf-8")
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_text(text, "utf-8")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def keep_hypothesis_out_of_the_working_directory(context: typer.Context) -> None:
    from tempfile import TemporaryDirectory

    from hypothesis.configuration import set_hypothesis_home_dir

    set_hypothesis_home_dir(context.with_resource(TemporaryDirectory()))
