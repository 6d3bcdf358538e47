import pandas as pd
import pytest

from radcheck.errors import InputError
from radcheck.records.join import join
from radcheck.records.locked import AlreadyUsed, LockedTestSet

LEFT = pd.DataFrame({"id": ["a", "b", None], "age": [1, 2, 3]})
RIGHT = pd.DataFrame({"id": ["b", None, "c"], "size": [4, 5, 6]})


def test_lost_rows_are_returned_and_missing_keys_do_not_match():
    joined = join(LEFT, RIGHT, "id")
    assert joined.frame.to_numpy().tolist() == [["b", 2, 4]]
    assert (joined.lost_left["age"].tolist(), joined.lost_right["size"].tolist()) == (
        [1, 3],
        [5, 6],
    )
    assert len(join(LEFT.fillna(""), RIGHT.fillna(""), "id").frame) == 1
    assert len(join(pd.concat([LEFT, LEFT]), RIGHT, ["id"], many_to_one=True).frame) == 2


@pytest.mark.parametrize(
    ("right", "message"),
    [
        (pd.concat([RIGHT, RIGHT]), "4 rows of `right` share a key"),
        (RIGHT.rename(columns={"id": "ID"}), "Did you mean 'ID'"),
        (RIGHT.assign(age=0), "Both tables have age"),
        (RIGHT.assign(id=[1, 2, 3]), "No key is in both"),
    ],
)
def test_a_join_that_would_mislead_is_refused(right, message):
    with pytest.raises(InputError, match=message):
        join(LEFT, right, "id", many_to_one=True)


def test_a_test_set_remembers_its_use_between_runs(tmp_path):
    ledger = tmp_path / "uses.jsonl"
    assert LockedTestSet("secret", ledger).open("final") == "secret"
    rerun = LockedTestSet("secret", ledger)
    with pytest.raises(AlreadyUsed, match="'final'"):
        rerun.open("again")
    rerun.open("again", again_because="a bug in the metric")
    assert [(use.purpose, use.excuse) for use in rerun.uses] == [
        ("final", None),
        ("again", "a bug in the metric"),
    ]
    assert "secret" not in ledger.read_text()


def test_another_file_is_not_taken_for_a_ledger(write):
    other = write("a,b\n")
    with pytest.raises(InputError, match="not a ledger"):
        LockedTestSet(0, other).open("final")
    assert other.read_text() == "a,b\n"
