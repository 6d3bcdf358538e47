"""Figures of reference results. Each returns a Matplotlib `Figure`, and none touches pyplot."""

from radcheck.plots.curves import incidence_against_kaplan_meier, survival_curves
from radcheck.plots.features import bias_variance, bland_altman, copula, shift, spectrum
from radcheck.plots.growth import growth_fits
from radcheck.plots.performance import (
    calibration_curve,
    decision_curve,
    leakage_histogram,
    roc_and_precision_recall,
)
from radcheck.plots.regression import forest, schoenfeld_residuals

__all__ = [
    "bias_variance",
    "bland_altman",
    "calibration_curve",
    "copula",
    "decision_curve",
    "forest",
    "growth_fits",
    "incidence_against_kaplan_meier",
    "leakage_histogram",
    "roc_and_precision_recall",
    "schoenfeld_residuals",
    "shift",
    "spectrum",
    "survival_curves",
]
