"""Open a file and hand it to the reader of its format."""

import gzip
import math
import os
import re
import zlib
from io import BytesIO
from pathlib import Path

from radcheck.errors import InputError
from radcheck.records import limits
from radcheck.records.dates import DateOrder
from radcheck.records.delimited import read_delimited
from radcheck.records.nested_json import read_json
from radcheck.records.notation import DecimalMark
from radcheck.records.statistical import package_of, read_package
from radcheck.records.table import Grid, Table

_OPENS_LIKE_JSON = re.compile(rb'\s*(\[\s*[{\]]|\{\s*["}])')
_GZIP, _PARQUET, _WORKBOOKS = b"\x1f\x8b", b"PAR1", (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_table(
    path: str | os.PathLike[str],
    *,
    decimal: DecimalMark | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    dates: DateOrder | None = None,
    header: bool | None = None,
) -> Table:
    """Read a table without losing anything. Its format is told from its content.

    The options are needed only where the file leaves them open, as `1,234` does `decimal`.
    """
    path = Path(path)
    try:
        return Table(_grid(path, encoding, sheet, header), str(path), decimal, dates)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _grid(path: Path, encoding: str | None, sheet: str | int | None, header: bool | None) -> Grid:
    if path.suffix == ".toml":
        raise InputError("This is no table. Give a study file with --study.")
    content = _content(path)
    if content.startswith(_WORKBOOKS):
        from radcheck.records.workbook import read_workbook

        return read_workbook(content, sheet, header)
    if content.startswith(_PARQUET) and b"\0" in content[:200]:
        from radcheck.records.parquet import read_parquet

        return read_parquet(content)
    if package := package_of(content):
        return read_package(package, content, path, encoding)
    # Each step replaces the last, so that a large file is never held more than twice.
    text = _decoded(content, encoding)
    del content
    content = text.removeprefix("\ufeff").encode()
    del text
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n")
        content = content.replace(b"\r", b"\n")
    if not content or content.isspace():
        raise InputError("The file is empty.")
    if path.suffix.lower() in (".json", ".jsonl") or _OPENS_LIKE_JSON.match(content):
        return read_json(content.decode())
    return read_delimited(content, header=header)


def _content(path: Path) -> bytes:
    try:
        limits.check_bytes(path.stat().st_size)
        content = path.read_bytes()
        return _decompressed(content) if content.startswith(_GZIP) else content
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("The gzip file is damaged or cut short.") from None
    except OSError as error:
        raise InputError(f"{error.strerror}.") from None


def _decompressed(packed: bytes) -> bytes:
    content = BytesIO()
    with gzip.GzipFile(fileobj=BytesIO(packed)) as file:
        while part := file.read(1 << 24):
            content.write(part)
            limits.check_unpacked(content.tell(), len(packed))
    return content.getvalue()


def _decoded(content: bytes, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    try:
        if encoding:
            text = content.decode(encoding)
        else:
            # Whatever decodes is kept, however odd it reads. Bytes are seldom UTF-8 by accident.
            readings = from_bytes(content, cp_isolation=_USUAL_ENCODINGS, threshold=math.inf)
            text = str(max(readings, key=lambda each: each.encoding != "cp1252", default="\0"))
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(
            f"This is neither {encoding or 'Unicode or Western European'} text nor a format that "
            "radcheck reads. If it is text, name its encoding, as in --encoding cp1250."
        )
    return text
