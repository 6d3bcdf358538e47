import pandas as pd
import pytest

from radcheck.audit import audit
from radcheck.errors import InputError
from radcheck.records.wildcards import names_matching


def test_only_a_star_is_wild():
    names = ["dose [mg] 1", "dose m 1", "smoker?", "smokers"]
    assert names_matching(names, "dose [mg]*") == ["dose [mg] 1"]
    assert names_matching(names, "smoker?") == ["smoker?"]
    assert names_matching(names, "*r*") == ["smoker?", "smokers"]
    with pytest.raises(InputError, match="no column"):
        names_matching(names, "age*")


@pytest.mark.parametrize(("column", "waived"), [("dose [mg] 1", 1), ("dose m 1", 0)])
def test_a_waiver_takes_brackets_as_written(column, waived):
    waiver = {"rule": "censored-value", "columns": ["dose [mg]*"], "reason": "The assay's limit."}
    frame = pd.DataFrame({column: [77, ">=90", 54, 61]})
    assert len(audit(frame, waivers=[waiver]).waived) == waived
