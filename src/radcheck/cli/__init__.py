"""The command line: parse, call, render. Each command imports what it needs when it runs."""

import io
import signal
import sys
from contextlib import suppress

import typer

from radcheck.cli import (
    auditing,
    checking,
    data,
    demo,
    grading,
    imaging,
    labs,
    ranking,
    studies,
    tracing,
)
from radcheck.errors import GraderFault, InputError
from radcheck.report.terminal import printable

COULD_NOT_RUN = 2

app = typer.Typer(
    help="Audit clinical study data, verify statistical code, and grade labs.",
    epilog="Exit status: 0 passed, 1 findings or a failed contract, 2 could not run.",
    no_args_is_help=True,
    add_completion=False,
    # Rich doubles the time to show help, and its tracebacks would print patients' data.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (demo.demo, auditing.audit, auditing.init, checking.verify, checking.explain):
    app.command()(command)
app.command()(tracing.trace)
app.command()(imaging.features)
app.command()(ranking.robustness)
app.command()(grading.grade)
app.add_typer(labs.app, name="lab")
app.add_typer(studies.app, name="reproduce")
app.add_typer(data.app, name="data")


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A legacy code page has no κ.
        sys.stdout.reconfigure(errors="backslashreplace")
    with suppress(ValueError):  # Only the main thread may.
        # As an exit, so that child processes are ended and temporary files removed.
        signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="radcheck")
    except (InputError, GraderFault) as error:
        print(f"radcheck: {printable(str(error))}", file=sys.stderr)
        sys.exit(COULD_NOT_RUN)
