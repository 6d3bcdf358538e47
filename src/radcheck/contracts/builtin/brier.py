"""A Brier score means little until it is set against that of always predicting the prevalence."""

import numpy as np

from radcheck.contracts.cases import scores
from radcheck.contracts.contract import Contract, mistakes
from radcheck.contracts.judging import agrees_with, unchanged_by
from radcheck.reference.arrays import Floats, Integers
from radcheck.reference.calibration import brier, brier_skill

Pair = tuple[float, float]


def oracle(y: Integers, p: Floats) -> Pair:
    score = sum((predicted - seen) ** 2 for predicted, seen in zip(p, y, strict=True)) / len(y)
    prevalence = sum(y) / len(y)
    return score, 1 - score / (prevalence * (1 - prevalence))


def reference(y: Integers, p: Floats) -> Pair:
    return brier(y, p), brier_skill(y, p)


def unlike_denominators(y: Integers, p: Floats) -> Pair:
    """A mean over n is divided by a variance over n - 1, so the skill, like any R² computed that
    way, is too high: a constant should score exactly 0."""
    return brier(y, p), 1 - brier(y, p) / y.var(ddof=1)


def skill_against_a_coin(y: Integers, p: Floats) -> Pair:
    """The baseline is 0.25, that of predicting one half. For a rare outcome any constant beats
    it."""
    return brier(y, p), 1 - brier(y, p) / 0.25


def absolute_error(y: Integers, p: Floats) -> Pair:
    """Errors are not squared, which rewards predicting 0 or 1 over telling the truth."""
    score = float(np.abs(p - y).mean())
    return score, 1 - score / y.var()


def both_classes_summed(y: Integers, p: Floats) -> Pair:
    """The error is counted for both classes, as Brier first did, which doubles the usual score."""
    return 2 * brier(y, p), brier_skill(y, p)


def probabilities_cut_at_one_half(y: Integers, p: Floats) -> Pair:
    """Probabilities are turned into classes first, which gives the error rate."""
    return reference(y, (p >= 0.5).astype(float))


def contract() -> Contract:
    by_definition = agrees_with(oracle, scores.arguments)
    return Contract(
        name="brier",
        parameters=("y", "p"),
        returns="(brier, skill)",
        conventions=(
            "The Brier score is the mean of (p - y)². Skill is 1 minus its ratio to the score of "
            "always predicting the prevalence of y."
        ),
        shape=lambda *arguments: (2,),
        required=1,
        reference=reference,
        oracle=oracle,
        properties=[
            by_definition(
                "score-and-skill",
                "Both follow their definitions; predicting the prevalence has skill 0.",
                scores.scored(tied=False),
                examples=[{"y": [1, 0, 0, 0], "p": [0.25] * 4}],
            ),
            by_definition(
                "certainty", "Predictions of 0 and 1 are allowed.", scores.scored(tied=True)
            ),
            unchanged_by(
                "symmetry",
                "Swapping the names of the classes changes nothing.",
                scores.scored(tied=False),
                scores.arguments,
                lambda y, p: (1 - y, 1 - p),
            ),
        ],
        mistakes=mistakes(
            unlike_denominators,
            skill_against_a_coin,
            absolute_error,
            both_classes_summed,
            probabilities_cut_at_one_half,
        ),
    )
