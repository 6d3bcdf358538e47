"""The rows behind an audit's errors and warnings, for whoever will repair them.

This is the one output that holds identifiers and cells, and it is written only on request.
"""

import csv
import io
from collections import defaultdict

from radcheck.files import spreadsheet_text
from radcheck.findings import IN_THE_BASELINE, AuditResult, Severity
from radcheck.records import Table
from radcheck.report.terminal import printable


def offending_rows(result: AuditResult, table: Table, id: str | None) -> str:
    rules_of: dict[int, dict[str, None]] = defaultdict(dict)
    involved = set()
    known = [each.finding for each in result.waived if each.reason == IN_THE_BASELINE]
    for finding in (*result.findings, *known):
        if finding.severity is not Severity.NOTE and len(finding.rows):
            involved |= set(finding.columns)
            for row in finding.rows:
                rules_of[row - 1][finding.rule] = None
    first = [] if id is None else [table[id]]
    columns = first + [c for c in table if c.name in involved and c not in first]
    rows = sorted(rules_of)
    cells = [column.distinct_texts.take(column.codes[rows]).to_pylist() for column in columns]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    writer.writerow(map(_inert, ["file", "row", "line", "rules", *(c.name for c in columns)]))
    for at, row in enumerate(rows):
        place = table.locate(row)
        where = [place.file, place.row, place.line, " ".join(rules_of[row])]
        writer.writerow(map(_inert, [*where, *(column[at] for column in cells)]))
    # Excel needs the mark to read UTF-8.
    return "\ufeff" + text.getvalue()


def _inert(value: object) -> str:
    return spreadsheet_text(printable("" if value is None else str(value)))
