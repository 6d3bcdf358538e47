import numpy as np
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight

from radcheck.errors import InputError
from radcheck.reference.survival import constant_hazard_incidence, cumulative_incidence
from radcheck.simulate.survival import competing_risks

from support import r_case


def test_by_hand():
    fit = cumulative_incidence([1, 2, 2, 3, 4], [2, 1, 0, 1, 0])
    assert fit.at([0, 1, 2, 3, 9]) == pytest.approx([0, 0, 0.2, 0.5, 0.5])
    assert fit.event_free == pytest.approx([0.8, 0.6, 0.3, 0.3])


def test_without_censoring_the_variance_is_binomial():
    fit = cumulative_incidence(np.arange(1, 11), [1, 2, 1, 1, 2, 1, 2, 2, 1, 2])
    assert fit.se**2 == pytest.approx(fit.incidence * (1 - fit.incidence) / 10)


def test_against_statsmodels_and_the_closed_form():
    time, cause = competing_risks(20_000, [0.06, 0.2, 0.1], rng=0)
    at = [1, 4, 8]
    truth = 0.06 / 0.36 * (1 - np.exp(-0.36 * np.array(at)))
    assert constant_hazard_incidence(at, [0.06, 0.2, 0.1]) == pytest.approx(truth)
    assert cumulative_incidence(time, cause).at(at) == pytest.approx(truth, abs=0.01)
    theirs = CumIncidenceRight(time.round(1), cause)
    for of in (1, 2, 3):
        ours = cumulative_incidence(time.round(1), cause, of=of)
        assert ours.at(theirs.times) == pytest.approx(theirs.cinc[of - 1], rel=1e-10)


@pytest.mark.parametrize("by_sex", ["", "_by_sex"])
def test_against_survfit(by_sex):
    expected, data, same = r_case(f"mgus2.aalen_johansen{by_sex}")
    groups = [rows for _, rows in data.groupby("sex")] if by_sex else [data]
    at = [12, 60, 120, 240, 360]
    for of in (1, 2):
        fits = [cumulative_incidence(rows["etime"], rows["cause"], of=of) for rows in groups]
        same(np.concatenate([fit.at(at) for fit in fits]), np.array(expected["pstate"])[:, of])
        same(np.concatenate([fit.se_at(at) for fit in fits]), np.array(expected["se"])[:, of])


@pytest.mark.parametrize("by_sex", ["", "_by_sex"])
def test_against_cmprsk(by_sex):
    expected, data, same = r_case(f"mgus2.cuminc{by_sex}")
    groups = [rows for _, rows in data.groupby("sex")] if by_sex else [data]
    fits = [
        cumulative_incidence(rows["etime"], rows["cause"], of=of, variance="cmprsk")
        for of in (1, 2)
        for rows in groups
    ]
    same([fit.at(expected["time"]) for fit in fits], expected["est"])
    same([fit.se_at(expected["time"]) for fit in fits], expected["se"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"cause": [1, -1]}, "`cause` is not 0"),
        ({"cause": [1, 1.5]}, "`cause` is not 0"),
        ({"of": 0}, "`of`"),
        ({"variance": "cmprisk"}, "Did you mean 'cmprsk'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        cumulative_incidence(**{"time": [1, 2], "cause": [1, 0]} | arguments)
