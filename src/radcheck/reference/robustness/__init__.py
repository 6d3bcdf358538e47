"""Which features survive a change of imaging settings, and whether keeping those helps."""

from radcheck.reference.robustness.evaluation import Evaluation, evaluate_classes
from radcheck.reference.robustness.pruning import prune, robustness_classes
from radcheck.reference.robustness.variability import (
    concordance_correlation,
    icc,
    variation,
    variation_with_intervals,
)

__all__ = [
    "Evaluation",
    "concordance_correlation",
    "evaluate_classes",
    "icc",
    "prune",
    "robustness_classes",
    "variation",
    "variation_with_intervals",
]
