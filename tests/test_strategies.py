import numpy as np
import pytest
from hypothesis import find, given

from radcheck import strategies
from radcheck.audit import audit


@given(strategies.designs(1e5))
def test_designs_have_their_condition_number(X):
    assert np.linalg.cond(X) == pytest.approx(1e5)


@given(strategies.faulty_records())
def test_the_audit_finds_what_was_planted(records):
    found = audit(records.frame, id="patient", outcome="relapse").findings
    (count,) = [each.count for each in found if each.rule == records.rule]
    assert records.planted.count in (count, None)


def test_survival_data_reach_tied_causes_at_time_zero():
    data = find(strategies.survival_data(causes=2), lambda d: {1, 2} <= set(d.cause[d.time == 0]))
    assert data.time.tolist() == [0, 0]
