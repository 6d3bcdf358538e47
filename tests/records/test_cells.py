import pandas as pd
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radcheck.records import Column, State, Table, parse_cell
from radcheck.records.encoded import encode


def column(*texts):
    return Column.from_series(pd.Series(texts, name="x", dtype=object))


def test_five_things_stay_five():
    cells = column(">=90", "not_applicable", "died_before_discharge", None, 0, 55, 61)
    assert [cells[row].state for row in range(5)] == [
        State.CENSORED,
        State.NOT_APPLICABLE,
        State.SENTINEL,
        State.MISSING,
        State.NUMERIC,
    ]
    assert [cells[row].number for row in range(5)] == [None, None, None, None, 0]
    assert cells.texts[:5].tolist() == [
        ">=90",
        "not_applicable",
        "died_before_discharge",
        None,
        "0",
    ]


@pytest.mark.parametrize(
    ("text", "direction", "bound"),
    [
        (">=90", ">=", 90),
        (" ≥ 90 ", ">=", 90),
        ("90+", ">=", 90),
        ("<0.1", "<", 0.1),
        ("<.5 ng/mL", "<", 0.5),
        ("<= -2", "<=", -2),
        ("Greater than 1,000", ">", 1000),
    ],
)
def test_bounds(text, direction, bound):
    cell = parse_cell(text)
    assert (cell.state, cell.direction, cell.bound, cell.number) == (
        State.CENSORED,
        direction,
        bound,
        None,
    )


@pytest.mark.parametrize("text", ["age<16", "inf", "1e999", "1_000", "50-60", "1.2.3", ">", "٣"])
def test_text_that_is_no_number(text):
    assert parse_cell(text).state is State.SENTINEL


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_survives_exactly(number):
    assert parse_cell(repr(number)).number == number
    assert column(repr(number)).numbers[0] == number
    assert Column.from_series(pd.Series([number])).numbers[0] == number


@given(st.lists(st.text() | st.from_regex(r"[<>]?-?[0-9.,e]{1,5}", fullmatch=True), min_size=1))
def test_any_text_is_kept_and_bulk_parsing_agrees_with_one_cell(texts):
    cells = column(*texts)
    assert cells.texts.tolist() == texts
    assert [None if x != x else x for x in cells.numbers] == [parse_cell(t).number for t in texts]


@pytest.mark.parametrize("decimal", [".", ","])
@given(st.lists(st.from_regex(r"(over|at_least|id)?[ <+-]?[0-9.,e/: -]{1,7}", fullmatch=True)))
def test_settling_identifiers_in_bulk_changes_no_cell(decimal, texts):
    texts = [*texts, *(f"x_{at}" for at in range(40)), *(str(at + 0.5) for at in range(300))]
    cells = Column("x", encode(pyarrow.array(texts)), decimal)
    expected = [parse_cell(text, decimal) for text in texts]
    assert [None if x != x else x for x in cells.numbers] == [cell.number for cell in expected]
    if cells.is_measurement:
        assert cells.states.tolist() == [cell.state for cell in expected]


@pytest.mark.parametrize(
    "texts",
    [
        ["0", "1a", "1b", "3", "4"],
        ["0", "0", "1", "X"],
        ["0", "0", "0", "1", "2", "3b"],
        ["0", "0", "1+", "2+", "3+"],
        ["1", "17", "X", "MT"],
        ["0", "I", "II", "IIIa"],
        ["<50", "50-60", ">60"],
        ["0", "0", "0", "mild", "severe"],
        ["250.0", "401.9", "V45.1", "E880", "V10.3", "E849", "V58.6"],
    ],
)
def test_codes_are_labels(texts):
    cells = column(*texts)
    assert not cells.is_measurement
    assert not cells.has(State.SENTINEL)
    assert not cells.has(State.CENSORED)


def test_numbers_with_units_are_still_a_measurement():
    assert column("<5 mg/L", *(f"{value} mg/L" for value in range(6, 12))).has(State.CENSORED)
    assert column("50", *(f"{value}%" for value in range(55, 65))).has(State.SENTINEL)


def test_a_frame_comes_back_uncoerced():
    frame = pd.DataFrame(
        {
            "event": [True, None, False],
            "dose": [0.9, 1.0, None],
            "id": ["007", "010", "011"],
            "long_id": ["12345678901234567", "12345678901234568", "1"],
            "count": pd.array([1, 2, 3], dtype="Int64"),
        }
    )
    back = Table.from_frame(frame).to_frame()
    assert back["event"].isna().tolist() == [False, True, False]
    assert back["dose"][0] == 0.9
    for name in ("id", "long_id", "count"):
        assert back[name].tolist() == frame[name].tolist()
