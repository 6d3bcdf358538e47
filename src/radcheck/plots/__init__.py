"""Figures of reference results. Each returns a Matplotlib `Figure`, and none touches pyplot."""

from radcheck.plots.curves import incidence_against_kaplan_meier, survival_curves
from radcheck.plots.growth import growth_fits
from radcheck.plots.regression import forest, schoenfeld_residuals

__all__ = [
    "forest",
    "growth_fits",
    "incidence_against_kaplan_meier",
    "schoenfeld_residuals",
    "survival_curves",
]
