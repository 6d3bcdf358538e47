"""Options that several commands declare alike."""

from typing import Any

import typer


def column_option(text: str, *names: str) -> Any:
    return typer.Option(*names, metavar="COLUMN", help=text)
