"""Where the table is in a delimited file: its separator, header and first row."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise

from radcheck.errors import InputError
from radcheck.records import limits
from radcheck.records.cells import State, is_excuse, parse_cell

_ROWS_SURVEYED, _MOST_CELLS_COMPARED = 60, 50
_BYTES_SURVEYED, _FEWEST_ROWS_SURVEYED = 1 << 18, 16
_MOST_BYTES_SURVEYED = 8 * 1024**2
# On a tie the earlier wins: a comma is the likeliest to occur inside cells.
_SEPARATORS = "\t;|,"
_UNIT = re.compile(
    r"[-–%]|units?|\(\D*\)|\[\D*\]|\w+(/[\w.²]+)+|[ymd]{2,4}([-/.][ymd]{2,4}){2}|date|text|n"
    r"|[kcmµudn]?([gml]|mol|gy)[23²³]?|lbs?|in|cc|hu|mmhg|bpm|°\w|(year|yr|month|week|day|hour|min)s?"
    r"|[yhds]|count|score",
    re.IGNORECASE,
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[-/.]\d\d?[-/.]\d{2,4}")


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    """Empty strings where the file names no column."""
    header_line: int
    lines_above_data: int


@dataclass(frozen=True)
class _Row:
    cells: list[str]
    lines_above: int

    @cached_property
    def filled(self) -> int:
        written = [bool(cell.strip()) for cell in self.cells]
        # R and pandas leave the name of the index blank.
        return len(written) if written[1:] and all(written[1:]) else sum(written)


def find_layout(content: bytes, separator: str | None, has_header: bool | None) -> Layout:
    """Survey the top of a file, passing over titles, comments and blank lines."""
    head = _head(content)
    separator = separator or _separator(head)
    rows = _survey(head, separator)
    if not rows:
        raise InputError("There are no rows of data.")
    width = _usual_width(rows)
    limits.check_shape(0, width)

    # A title fills few cells, even when a spreadsheet pads it to the table's width.
    fullest = max(row.filled for row in rows if len(row.cells) == width)
    wide = [at for at, row in enumerate(rows) if row.filled > 0.6 * fullest]
    # A title with a comma in it can be that full, but is narrower than the header below it.
    if len(wide) > 1 and len(rows[wide[0]].cells) < width == len(rows[wide[1]].cells):
        second = rows[wide[1]]
        if all(map(_is_name, second.cells)) and not _looks_like_data(second, rows[wide[1] + 1 :]):
            del wide[0]
    top = next((at for at in wide if not rows[at].cells[0].startswith("#")), wide[0])
    if has_header is False:
        return Layout(separator, [""] * width, rows[top].lines_above + 1, rows[top].lines_above)
    if not has_header and _looks_like_data(rows[top], rows[top + 1 :]):
        above = rows[top - 1] if top else None
        if above is None or len(above.cells) != width or above.filled < 2:
            first = rows[top]
            return Layout(separator, [""] * width, first.lines_above + 1, first.lines_above)
        if not _looks_like_data(above, rows[top:]):
            top -= 1

    if top + 2 < len(rows) and _heads_groups(rows[top], rows[top + 1], rows[top + 2 :]):
        top += 1
    header, data = rows[top], rows[top + 1 :]
    if top and _heads_groups(rows[top - 1], header, data):
        header = _under_groups(rows[top - 1], header)
    # TCGA Biotab files follow the names with a row of aliases and a row of CDE identifiers.
    if len(data) > 1 and any(cell.startswith("CDE_ID:") for cell in data[1].cells):
        data = data[2:]
    elif len(data) > 1 and _gives_units(data[0], data[1:]):
        data = data[1:]
    if not data:
        raise InputError("There is a header but no rows of data.")
    if len(header.cells) < width and not any(any(row.cells[len(header.cells) :]) for row in data):
        header.cells.extend([""] * (width - len(header.cells)))
    elif len(header.cells) == width - 1 and len({row.cells[0] for row in data}) == len(data):
        # R's write.table gives its row names no field in the header.
        header.cells.insert(0, "")
    elif len(header.cells) > width and not any(header.cells[width:]):
        del header.cells[width:]
    return Layout(separator, header.cells, header.lines_above + 1, data[0].lines_above)


def is_aligned_with_spaces(content: bytes) -> bool:
    """Whether the columns are padded to line up, as when a data frame is printed."""
    lines = [line for line in content[:_BYTES_SURVEYED].split(b"\n", 20)[:-1] if line.strip()]
    widths = {len(line.split()) for line in lines[1:]}
    unseparated = not any(each.encode() in line for line in lines[:1] for each in _SEPARATORS)
    return unseparated and len(widths) == 1 and widths != {1} and b"  " in b"".join(lines)


def _head(content: bytes) -> str:
    """Whole lines from the top: enough to judge by, however wide they are."""
    end = 0
    for _ in range(_FEWEST_ROWS_SURVEYED):
        end = content.find(b"\n", end) + 1 or len(content)
    end = content.find(b"\n", max(end, _BYTES_SURVEYED)) + 1 or len(content)
    return content[: min(end, _MOST_BYTES_SURVEYED)].decode(errors="ignore")


def _separator(head: str) -> str:
    agreement = {each: _agreement(_survey(head, each)) for each in _SEPARATORS if each in head}
    if any(agreement.values()):
        return max(agreement, key=agreement.__getitem__)
    spaced = _survey(head, " ")
    aligned = len(spaced) > 1 and _agreement(spaced) >= len(spaced) - head.startswith('"')
    return " " if aligned else ","


def _heads_groups(upper: _Row, lower: _Row, below: list[_Row]) -> bool:
    """Whether `upper` names groups of columns, merged or repeated, and `lower` the columns."""
    groups, names = ([cell.strip() for cell in row.cells] for row in (upper, lower))
    if len(groups) != len(names) or groups[0].startswith("#") or not any(groups[1:]):
        return False
    spans = any(not this or this == last for last, this in pairwise(groups))
    written = [name for name in names if name]
    if not spans or any(map(_is_value, names)) or 2 * sum(map(_is_name, names)) <= len(written):
        return False
    below = [each for each in below[:10] if len(each.cells) == len(names)]
    return any(
        _is_name(name) and 2 * sum(_is_value(each.cells[at]) for each in below) > len(below)
        for at, name in enumerate(names)
        if not groups[at] or groups.count(groups[at]) > 1
    )


def _under_groups(upper: _Row, lower: _Row) -> _Row:
    """A name takes its group's only if it would be ambiguous alone."""
    times = Counter(cell.strip() for cell in lower.cells)
    names, group = [], ""
    for above, name in zip(map(str.strip, upper.cells), map(str.strip, lower.cells), strict=True):
        group = above or group
        names.append(f"{group}.{name}" if name and group and times[name] > 1 else name or above)
    return _Row(names, lower.lines_above)


def _survey(head: str, separator: str) -> list[_Row]:
    """The first rows that are not blank."""
    reader = csv.reader(io.StringIO(head), delimiter=separator)
    rows: list[_Row] = []
    lines_above = 0
    try:
        for cells in islice(reader, 100 * _ROWS_SURVEYED):
            if any(cell.strip() for cell in cells):
                rows.append(_Row(cells, lines_above))
            if len(rows) == _ROWS_SURVEYED:
                break
            lines_above = reader.line_num
    except csv.Error:
        # Under the wrong separator a wide row is one oversized field; judge by what was read.
        pass
    return rows


def _usual_width(rows: list[_Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width] * min(width, 2), width))


def _agreement(rows: list[_Row]) -> int:
    """How many rows split into the usual number of fields, if that is more than one."""
    width = _usual_width(rows) if rows else 0
    return sum(len(row.cells) == width for row in rows) if width > 1 else 0


def _is_number(text: str) -> bool:
    return min(parse_cell(text, ".").state, parse_cell(text, ",").state) <= State.CENSORED


def _is_value(text: str) -> bool:
    return _is_number(text) or bool(_DATE.match(text))


def _is_name(text: str) -> bool:
    return parse_cell(text).state is State.SENTINEL and not (_is_number(text) or is_excuse(text))


def _gives_units(row: _Row, below: list[_Row]) -> bool:
    """Whether `row` holds units, above columns of numbers, and so describes no patient."""
    below = [each for each in below[:10] if len(each.cells) == len(row.cells)]
    written = {at: cell.strip() for at, cell in enumerate(row.cells) if cell.strip()}
    units = [at for at, cell in written.items() if _UNIT.fullmatch(cell) and cell.lower() != "n/a"]
    over_numbers = any(
        2 * sum(_is_number(each.cells[at]) for each in below) > len(below)
        for at in units
        if written[at] not in "-–"
    )
    mostly_units = len(written) > 1 and 2 * len(units) >= len(written)
    return mostly_units and over_numbers and not any(map(_is_value, written.values()))


def _looks_like_data(row: _Row, below: list[_Row]) -> bool:
    """Whether `row` has numbers or dates, and no name above any column of them."""
    below = [
        each for each in below if len(each.cells) == len(row.cells) and each.cells != row.cells
    ]
    # Below any further headers, a name does not turn up again in its column. A category does.
    recurring = sum(
        any(each.cells[at] == cell for each in below[2:]) and _is_name(cell)
        for at, cell in enumerate(row.cells[:_MOST_CELLS_COMPARED])
    )
    if recurring >= max(2, min(len(row.cells), _MOST_CELLS_COMPARED) / 3):
        return True
    below, above_dates = below[:10], False
    for at, cell in enumerate(row.cells):
        column = [each.cells[at] for each in below]
        dated = 2 * sum(bool(_DATE.match(text)) for text in column) > len(column)
        if dated and _DATE.match(cell):
            above_dates = True
        elif _is_name(cell) and (dated or 2 * sum(map(_is_number, column)) > len(column)):
            return False
    numbers = [cell.strip() for cell in row.cells if _is_number(cell)]
    if len(numbers) > 2 and all(cell.isdecimal() and len(cell) < 9 for cell in numbers):
        # Years, or the 0, 1, 2, ... that pandas writes for unnamed columns.
        first = int(numbers[0])
        if [int(cell) for cell in numbers] == list(range(first, first + len(numbers))):
            return False
    return bool(numbers) or above_dates
