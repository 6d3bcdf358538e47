"""Progress on standard error, for someone who is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WIDTH = 30


def progress_bar(done: int, total: int) -> None:
    """Pass this as `progress`. It writes only to a terminal, and clears itself at the end."""
    if sys.stderr.isatty():
        filled = _WIDTH * done // total
        bar = f"[{'#' * filled}{'.' * (_WIDTH - filled)}] {done}/{total}"
        print(
            f"\r{' ' * len(bar)}\r" if done == total else f"\r{bar}",
            end="",
            file=sys.stderr,
            flush=True,
        )


@contextmanager
def status(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Say what is going on until the first step is done, and clear the line however it ends."""
    watched = sys.stderr.isatty()
    if watched:
        print(f"{doing}...", end="", file=sys.stderr, flush=True)
    try:
        yield progress_bar
    finally:
        if watched:
            print(f"\r{' ' * (_WIDTH + 20)}\r", end="", file=sys.stderr, flush=True)
