"""Markdown that reads the same on GitHub and in MkDocs."""

import re
import textwrap
from collections.abc import Iterable, Sequence


def plain(text: str) -> str:
    """Prose on one line, in which only `code` is markup."""
    parts = re.split(r"(`[^`]*`)", " ".join(text.split()))
    parts[::2] = [
        re.sub(r"\*|(?<!\w)_|\](?=[(\[])", r"\\\g<0>", re.sub(r"<(?=[A-Za-z/])", "&lt;", part))
        for part in parts[::2]
    ]
    return "".join(parts)


def wrapped(text: str, indent: str = "") -> str:
    # A line that began with a sign or a number could be read as a list or a quotation.
    glued = re.sub(r" (?=[-+>#=]|\d+[.)])", "\0", text)
    # MkDocs would show the indent of a line break inside code.
    glued = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), glued)
    lines = textwrap.fill(
        glued, 100, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )
    return lines.replace("\0", " ")


def bullets(items: Iterable[str]) -> str:
    return "\n".join(wrapped(f"- {item}", "  ") for item in items)


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    first, *rest = (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [heads, *rows]
    )
    return "\n".join([first, "|---" * len(heads) + "|", *rest])


def link(name: str) -> str:
    """To the heading `name` on the same page."""
    return f"[`{name}`](#{name.replace('.', '')})"


def listing(code: str) -> str:
    """Marked `py`, since the tests run each block marked `python`."""
    return f"```py\n{code}\n```"
