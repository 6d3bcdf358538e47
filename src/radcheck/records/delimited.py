"""Delimited text as a grid of cells, each still the text that was written."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from radcheck.errors import InputError
from radcheck.records import limits
from radcheck.records.encoded import encode
from radcheck.records.layout import Layout, find_layout, is_aligned_with_spaces
from radcheck.records.notation import holds
from radcheck.records.table import Grid
from radcheck.records.threads import each_column

# Unlike an identifier, a footnote has several words or starts with a mark.
_PROSE = r"\S\s+\S+\s+\S|:|^[*†#]|^[Nn]\s*="
_SUMMARY = re.compile(
    r"((grand )?totals?|sum|mean|average|avg|median|sd|st\.? ?dev|std|minimum|maximum|count)"
    r"( ?\(.*\))?"
)
_MOST_SUMMARIES = 8


def read_delimited(
    content: bytes, separator: str | None = None, header: bool | None = None
) -> Grid:
    """`content` is UTF-8, with lines that end in a line feed."""
    if separator is None and is_aligned_with_spaces(content):
        content = re.sub(rb"(?m)^ | $", b"", re.sub(rb" +", b" ", content))
    layout = find_layout(content, separator, header)
    limits.check_shape(content.count(b"\n"), len(layout.names))
    start = 0
    for _ in range(layout.lines_above_data):
        start = content.index(b"\n", start) + 1
    columns, misfits = _split(pa.py_buffer(content).slice(start), layout)

    records = np.arange(len(columns[0]) + len(misfits))
    fitting = np.delete(records, list(misfits))
    line_breaks = np.zeros_like(records)
    for column in columns:
        if holds(column.dictionary, "\n"):
            line_breaks[fitting] += _per_row(column, pc.count_substring(column.dictionary, "\n"))
    lines = layout.lines_above_data + 1 + records + np.cumsum(line_breaks) - line_breaks
    if line_breaks.any():
        _refuse_unclosed_quote(columns, layout, lines[fitting])

    filled = np.zeros_like(records)
    for column in columns:
        filled[fitting] += _per_row(column, _written(column))
        # Two cells are enough to tell a row from a footnote.
        if (filled[fitting] > 1).all():
            break
    in_use = [
        bool(name.strip() or _written(column).true_count)
        for column, name in zip(columns, layout.names, strict=True)
    ]
    for record, misfit in misfits.items():
        filled[record] = sum(bool(cell.strip()) for cell in misfit.text.split(layout.separator))
    prose = np.ones_like(records, dtype=bool)
    if filled.min() == 0:
        first = columns[in_use.index(True)] if any(in_use) else columns[0]
        prose[fitting] = _per_row(first, pc.match_substring_regex(first.dictionary, _PROSE))
    end = _end_of_table(filled, prose, sum(in_use))
    for record, misfit in misfits.items():
        if record < end and filled[record] and not misfit.text.startswith("#"):
            raise InputError(
                f"Line {lines[record]} has {misfit.actual_columns} fields where the table has "
                f"{misfit.expected_columns}. Look for a cut-off row, a stray quote or an "
                f"unquoted {layout.separator!r} in a cell."
            )

    kept = (filled[fitting] > 0) & (fitting < end)
    for row in np.flatnonzero(kept)[:0:-1][:_MOST_SUMMARIES].tolist():
        if not _is_a_summary(columns[in_use.index(True)], row):
            break
        kept[row] = False
    if not kept.all():
        columns = [encode(column.filter(pa.array(kept)).dictionary_decode()) for column in columns]
    row_lines = lines[fitting[kept]]
    return Grid(
        [name for name, used in zip(layout.names, in_use, strict=True) if used],
        [column for column, used in zip(columns, in_use, strict=True) if used],
        lambda row: layout.header_line if row is None else int(row_lines[row]),
    )


def _split(body: pa.Buffer, layout: Layout) -> tuple[list[pa.DictionaryArray], dict[int, Any]]:
    """The columns, and by position the records that have another number of fields."""
    misfits = {}

    def set_aside(record: Any) -> str:
        misfits[record.number - 1] = record
        return "skip"

    try:
        try:
            columns = _texts(body, layout, None)
        except pa.ArrowInvalid:
            columns = _texts(body, layout, set_aside)
    except pa.ArrowInvalid:
        raise InputError("A row runs on for over 16 MiB. Look for an unclosed quote.") from None

    def encode_and_free(at: int) -> pa.DictionaryArray:
        texts, columns[at] = columns[at], None
        return encode(texts)

    return each_column(encode_and_free, range(len(columns)), len(columns[0])), misfits


def _texts(body: pa.Buffer, layout: Layout, on_misfit: Callable[[Any], str] | None) -> list[Any]:
    positions = [str(position) for position in range(len(layout.names))]
    # Arrow numbers the records only when it reads on one thread. Small blocks stay in the cache.
    quick = on_misfit is None
    block = max(1 << 20, len(positions) << 11) if quick else 1 << 24
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=positions, use_threads=quick, block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=on_misfit,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(positions, pa.string()), check_utf8=False
        ),
    )
    return list(table.columns)


def _written(column: pa.DictionaryArray) -> pa.Array:
    return pc.not_equal(pc.utf8_trim_whitespace(column.dictionary), "")


def _per_row(column: pa.DictionaryArray, per_text: pa.Array) -> NDArray[Any]:
    values: NDArray[Any] = per_text.to_numpy(zero_copy_only=False)
    return values[column.indices.to_numpy()] if values.any() else np.zeros(1, dtype=int)


def _end_of_table(filled: NDArray[np.intp], prose: NDArray[np.bool_], width: int) -> int:
    """Where footnotes start: lone phrases that a blank row sets apart from the last row of data."""
    rows = np.flatnonzero((filled > 1) | ((filled == 1) & ~prose))
    if width < 3 or not len(rows):
        return len(filled)
    after = int(rows[-1]) + 1
    blanks = np.flatnonzero(filled[after:] == 0)
    return after + int(blanks[0]) if len(blanks) else len(filled)


def _is_a_summary(first_column: pa.DictionaryArray, row: int) -> bool:
    """Whether this row is a closing sum or mean. A level called "total" would recur."""
    codes = first_column.indices.to_numpy()
    label = first_column[row].as_py().strip(" :").casefold()
    only_one = (codes == codes[row]).sum() == 1 and 2 * len(first_column.dictionary) > len(codes)
    return bool(_SUMMARY.fullmatch(label) and only_one)


def _refuse_unclosed_quote(
    columns: list[pa.DictionaryArray], layout: Layout, lines: NDArray[np.intp]
) -> None:
    """A quote left open swallows the rows after it into one cell."""
    separator = f"\\x{ord(layout.separator):02x}"
    separators = max(len(columns) - 1, 1)
    # A note can have as many commas as a row, but prose puts a space after them.
    padded = any(name.startswith(" ") for name in layout.names)
    cell = rf"[^\n{separator}]*" if padded else rf"([^ \n{separator}][^\n{separator}]*)?"
    whole_row = rf"\n({cell}{separator}){{{min(separators, 200)}}}{cell}(\n|$|{separator})"
    for column in columns:
        swallowed = _per_row(column, pc.match_substring_regex(column.dictionary, whole_row))
        if swallowed.any():
            raise InputError(
                f"A quote opened on line {lines[swallowed.argmax()]} takes in the rows after it. "
                "Close it, or double it if it belongs to the text."
            )
