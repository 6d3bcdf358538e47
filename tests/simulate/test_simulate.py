import numpy as np
import pytest

from radcheck.files import shipped
from radcheck.simulate.designs import design_with_condition
from radcheck.simulate.kidney_cohort import kidney_cohort

from support import run


def test_the_cohort_is_seeded_and_labelled_synthetic():
    assert kidney_cohort(rng=1) == kidney_cohort(rng=1) != kidney_cohort(rng=2)
    assert all(patient["case_id"].startswith("synthetic_") for patient in kidney_cohort())


def test_every_seed_has_the_rare_states():
    for seed in range(60):
        text = str(kidney_cohort(50, rng=seed))
        assert (text.count("age<16"), text.count("died_before_discharge")) == (6, 1)


@pytest.mark.parametrize("kappa", [1, 1e4, 1e8])
def test_a_design_has_its_condition_number(kappa):
    assert np.linalg.cond(design_with_condition(20, 4, kappa, 0)) == pytest.approx(kappa)


def test_fixtures_regenerate(tmp_path):
    folder = shipped("fixtures")
    assert run(tmp_path, cwd=folder, module="regenerate").returncode == 0
    stored = {file.name: file.read_bytes() for file in folder.glob("*.*") if file.suffix != ".py"}
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == stored
