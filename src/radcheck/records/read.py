"""Open a file and hand it to the reader of its format."""

import os
import re
from pathlib import Path

from radcheck.errors import InputError
from radcheck.records.delimited import read_delimited
from radcheck.records.nested_json import read_json
from radcheck.records.notation import DecimalMark
from radcheck.records.table import Table

MOST_BYTES = 2 * 1024**3

_OPENS_LIKE_JSON = re.compile(r'\s*(\[\s*[{\]]|\{\s*["}])')


def read_table(
    path: str | os.PathLike[str], *, decimal: DecimalMark | None = None, encoding: str = "utf-8"
) -> Table:
    """Read delimited text or JSON records without losing anything.

    `decimal` is needed only where the file leaves it open, as `1,234` does.
    """
    path = Path(path)
    try:
        text = _text_of(path, encoding)
        is_json = path.suffix.lower() in (".json", ".jsonl") or _OPENS_LIKE_JSON.match(text)
        return Table(read_json(text) if is_json else read_delimited(text), str(path), decimal)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _text_of(path: Path, encoding: str) -> str:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"The file is larger than the limit of {MOST_BYTES >> 30} GiB.")
        text = path.read_text(encoding).removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"This is not {encoding} text. Save it as UTF-8 CSV or JSON, or name its encoding, "
            "as in --encoding cp1252 or --encoding utf-16."
        )
    if not text or text.isspace():
        raise InputError("The file is empty.")
    return text
