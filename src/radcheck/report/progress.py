"""Progress on standard error, for someone who is watching."""

import sys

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
