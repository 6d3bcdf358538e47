import numpy as np
import pandas as pd
import pytest

from radcheck import plots
from radcheck.reference import survival
from radcheck.reference.longitudinal import fit_growth
from radcheck.simulate.survival import competing_risks, proportional_hazards


def drawn(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    return figure.axes


def test_survival_curves_and_the_numbers_at_risk():
    fit = survival.kaplan_meier([0, 2, 3, 5, 6], [1, 1, 0, 1, 0])
    curves, table = drawn(plots.survival_curves({r"_$\broken{$": fit, "same": fit}))
    assert curves.lines[0].get_ydata() == pytest.approx([1, 0.8, 0.6, 0.6, 0.3, 0.3])
    assert [text.get_text() for text in table.texts[:7]] == list("5443221")
    assert len(curves.get_legend().texts) == 2


def test_a_large_cohort_draws_few_points_and_the_naive_curve_lies_above():
    time, cause = competing_risks(50_000, rng=0)
    (axis,) = drawn(
        plots.incidence_against_kaplan_meier(survival.cumulative_incidence(time, cause))
    )
    at, naive = axis.lines[0].get_data()
    assert len(at) < 3000
    assert naive == pytest.approx(1 - survival.kaplan_meier(time, cause == 1).at(at))
    assert (naive >= axis.lines[1].get_ydata() - 1e-12).all()


def test_forest_and_residuals():
    time, event, X = proportional_hazards(200, [0.5, 0, -0.5], rng=0)
    fit = survival.cox(time, event, pd.DataFrame(X, columns=["a", "b", "c"]))
    (axis,) = drawn(plots.forest(fit))
    assert axis.lines[1].get_xdata() == pytest.approx(np.exp(fit.coef))
    panels = drawn(plots.schoenfeld_residuals(fit))
    assert [panel.lines[0].get_ydata().mean() for panel in panels] == pytest.approx(fit.coef)


def test_growth_is_dashed_beyond_the_scans():
    times, volumes = [0, 1, 2], [1, 2, 4]
    (axis,) = drawn(plots.growth_fits(times, volumes, [fit_growth(times, volumes)], until=5))
    assert axis.lines[1].get_linestyle() == "--"
    assert axis.lines[1].get_ydata()[[0, -1]] == pytest.approx([4, 32])
