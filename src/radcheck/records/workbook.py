"""One sheet of an Excel or OpenDocument workbook, laid out as delimited text would be."""

import csv
import io
import re
import zipfile
import zlib
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from radcheck.errors import InputError, unknown
from radcheck.records import limits
from radcheck.records.delimited import read_delimited
from radcheck.records.encoded import spelled
from radcheck.records.table import Grid

MOST_CELLS = 50_000_000

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)(\d+)"[^>]*(?<!/)>')


def read_workbook(content: bytes, sheet: str | int | None, header: bool | None) -> Grid:
    try:
        if content.startswith(b"PK"):
            _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        chosen = book.get_sheet_by_name(_choose(book, sheet), load_merged_cells=False)
        rows = chosen.to_python(skip_empty_area=False, preserve_errors=True)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise InputError(
            "This is not a workbook that can be opened. It may be damaged, need a password, or "
            "be a zip archive to unpack first."
        ) from None
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_text, row) for row in rows)
    return read_delimited(text.getvalue().encode(), separator=",", header=header)


def _choose(book: CalamineWorkbook, sheet: str | int | None) -> str:
    names = book.sheet_names
    if sheet is not None:
        by_folded = {str(place): name for place, name in enumerate(names, start=1)}
        by_folded |= {name.strip().casefold(): name for name in names}
        if (key := str(sheet).strip().casefold()) not in by_folded:
            raise unknown("sheet", str(sheet), names)
        return by_folded[key]
    visible = [m.name for m in book.sheets_metadata if m.visible == SheetVisibleEnum.Visible]
    if len(visible) == 1:
        return visible[0]
    sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
    tables = [each.name for each in sheets if min(each.height, each.width) > 1]
    if len(tables) != 1:
        listed = ", ".join(map(repr, (tables or names)[:12]))
        raise InputError(f"Choose a sheet with --sheet (in Python, sheet=): {listed}.")
    return tables[0]


def _text(cell: Any) -> str:
    # With no line break in a cell, a line of the text is a row of the sheet.
    return " ".join((cell.value if isinstance(cell, CellError) else spelled(cell)).splitlines())


def _check_size(content: bytes) -> None:
    """Calamine fills the whole rectangle, so one far-off cell could take all of memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unpacked(sum(each.file_size for each in archive.infolist()), len(content))
        for name in archive.namelist():
            if name.endswith(".xml") and (cells := _FILLED_CELL.findall(archive.read(name))):
                letters = max({each for each, _ in cells}, key=lambda each: (len(each), each))
                width = sum((c - 64) * 26**place for place, c in enumerate(letters[::-1][:4]))
                height = max(int(row[:9]) for row in {row for _, row in cells})
                if width * height > MOST_CELLS:
                    raise InputError(
                        f"A sheet reaches column {letters[:4].decode()} and row {height}, past "
                        f"the limit of {MOST_CELLS:,} cells. Look for a stray cell."
                    )
