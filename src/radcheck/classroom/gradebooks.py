"""Scores as CSV files that Canvas and Moodle import. A submission with no score has no row."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from radcheck.classroom.batch import ClassGrades
from radcheck.errors import InputError, some
from radcheck.files import spreadsheet_text

_LARGEST_WORKSHEET = 16 << 20
_PARTICIPANT = re.compile(r"\D+(\d+)")
_AMOUNT = re.compile(r"\d+(?:[.,]\d+)?")


def canvas_csv(grades: ClassGrades) -> str:
    """Canvas matches a student by ID, or failing that by name, and the assignment by its title."""
    rows = [
        [each.student.name, each.student.canvas_id, "", _number(each.result.score)]
        for each in grades.graded
        if each.result.score is not None
    ]
    possible = ["Points Possible", "", "", _number(grades.lab.max_score)]
    return _csv([["Student", "ID", "Section", grades.lab.name], possible, *rows])


def moodle_csv(grades: ClassGrades) -> str:
    """An offline grading worksheet, with the English headings."""
    headings = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
    rows = [
        [
            f"Participant {each.student.moodle_id}" if each.student.moodle_id else "",
            each.student.name,
            *map(_number, (each.result.score, grades.lab.max_score)),
            "",
        ]
        for each in grades.graded
        if each.result.score is not None
    ]
    return _csv([headings, *rows])


@dataclass(frozen=True)
class Worksheet:
    """The teacher's own, whose headings are in the language of their Moodle."""

    headings: list[str]
    rows: list[list[str]]
    grade_column: int
    """The maximum grade is in the next."""

    def filled(self, grades: ClassGrades) -> str:
        """Scaled to the worksheet's maximum. Other rows stay as they were."""
        scores = {e.student.moodle_id: e.result.score for e in grades.graded}
        rows = [list(row) for row in self.rows]
        listed = [_PARTICIPANT.findall(row[0])[0] for row in rows]
        if absent := [e.student.label for e in grades.graded if e.student.moodle_id not in listed]:
            raise InputError(f"The worksheet has no row for {some(absent, 3)}. Is it another's?")
        for participant, row in zip(listed, rows, strict=True):
            if (score := scores.get(participant)) is not None:
                most = row[self.grade_column + 1]
                scaled = _number(score / grades.lab.max_score * float(most.replace(",", ".")))
                row[self.grade_column] = scaled.replace(".", ",") if "," in most else scaled
        return _csv([self.headings, *rows])


def read_worksheet(path: Path) -> Worksheet:
    try:
        if path.stat().st_size > _LARGEST_WORKSHEET:
            raise InputError(f"{path} is too large to be a grading worksheet.")
        text = path.read_text("utf-8-sig")
        tables = [
            list(csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True))
            for mark in ",;\t"
        ]
    except OSError as error:
        raise InputError(f"Could not read {path}: {error.strerror}.") from None
    except (UnicodeError, csv.Error):
        raise InputError(f"{path} is not CSV in UTF-8. Download it from Moodle again.") from None
    for table in tables:
        first = next((n for n, row in enumerate(table) if n and _is_a_participant(row)), 0)
        above, rows = (
            [r for r in part if "".join(r).strip()] for part in (table[:first], table[first:])
        )
        if above and all(_is_a_participant(row) and len(row) == len(above[-1]) for row in rows):
            same_number = [
                column
                for column in range(2, len(above[-1]))
                if _AMOUNT.fullmatch(rows[0][column]) and len({row[column] for row in rows}) == 1
            ]
            # If all have one grade already, that column is the first of two in a row.
            if maximum := [column for column in same_number if column + 1 not in same_number]:
                return Worksheet(above[-1], rows, maximum[0] - 1)
    raise InputError(
        f"{path} is not a Moodle grading worksheet for points: it needs a participant at the "
        "start of every row, and one maximum grade in the column after the grade. Use it as it "
        "was downloaded."
    )


def _is_a_participant(row: Sequence[str]) -> bool:
    return len(row) > 2 and bool(_PARTICIPANT.fullmatch(row[0]))


def _number(value: float) -> str:
    return f"{round(value, 2):g}"


def _csv(rows: Iterable[Sequence[str]]) -> str:
    safe = ([cell if cell == "-" else spreadsheet_text(cell) for cell in row] for row in rows)
    csv.writer(text := io.StringIO()).writerows(safe)
    return text.getvalue()
