"""A tree grows by the cut that leaves its two sides purest, each weighted by its size."""

from itertools import pairwise

import numpy as np

from radcheck.contracts.contract import Contract, mistakes
from radcheck.contracts.drawing import rows, where, whole
from radcheck.contracts.judging import agrees_with, arrays
from radcheck.reference.arrays import Floats, Integers

Pair = tuple[float, float]

_arguments = arrays("x", "y", whole=["y"])


def oracle(x: Floats, y: Integers) -> Pair:
    """Try every midpoint between distinct values, and keep the largest fall in Gini impurity
    (Breiman, Friedman, Olshen and Stone, 1984)."""
    cuts = []
    for low, high in pairwise(np.unique(x)):
        sides = y[x <= low], y[x >= high]
        remaining = sum(len(side) / len(y) * 2 * side.mean() * (1 - side.mean()) for side in sides)
        cuts.append(((low + high) / 2, 2 * y.mean() * (1 - y.mean()) - remaining))
    return max(cuts, key=lambda cut: cut[1])


def _cuts(x: Floats, y: Integers, by_size: bool = True) -> list[Pair]:
    """Each midpoint and its gain."""
    cuts = []
    for low, high in pairwise(np.unique(x)):
        left, right = y[x <= low], y[x >= high]
        weight = len(left) / len(y) if by_size else 0.5
        gain = _gini(y) - weight * _gini(left) - (1 - weight) * _gini(right)
        cuts.append(((low + high) / 2, gain))
    return cuts


def _gini(y: Integers) -> float:
    return float(2 * y.mean() * (1 - y.mean()))


def sides_weighted_equally(x: Floats, y: Integers) -> Pair:
    """The two impurities are averaged without regard to size, which rewards cutting off one row."""
    return max(_cuts(x, y, by_size=False), key=lambda cut: cut[1])


def threshold_at_a_value(x: Floats, y: Integers) -> Pair:
    """The threshold is the last value on the left, where the midpoint to the next is asked for."""
    threshold, gain = oracle(x, y)
    return x[x <= threshold].max(), gain


def returns_the_impurity(x: Floats, y: Integers) -> Pair:
    """The second value is the impurity that remains. The gain is how far it fell."""
    threshold, gain = oracle(x, y)
    return threshold, _gini(y) - gain


def one_class_counted(x: Floats, y: Integers) -> Pair:
    """The impurity is p(1 - p), which is half of Gini's sum over both classes."""
    threshold, gain = oracle(x, y)
    return threshold, gain / 2


def cuts_between_equal_values(x: Floats, y: Integers) -> Pair:
    """Every place in the sorted rows is tried, even within a tie, where no threshold can cut."""
    order = np.argsort(x, kind="stable")
    place, gain = oracle(np.arange(len(x), dtype=float), y[order])
    return float(x[order][int(place) : int(place) + 2].mean()), gain


def _has_one_best_cut(x: Floats, y: Integers) -> bool:
    gains = sorted([0, *(gain for _, gain in _cuts(x, y))])
    return len(gains) > 1 and gains[-1] - gains[-2] > 1e-6


def contract() -> Contract:
    by_definition = agrees_with(oracle, _arguments)
    return Contract(
        name="tree-split",
        parameters=("x", "y"),
        returns="(threshold, gain)",
        conventions=(
            "The thresholds are the midpoints between neighbouring distinct values of x. The gain "
            "is the Gini impurity 2p(1 - p) of all rows, less that of each side weighted by its "
            "share of the rows. One threshold is best, and a side may hold a single row."
        ),
        shape=lambda *arguments: (2,),
        required=1,
        accepts=_has_one_best_cut,
        reference=oracle,
        oracle=oracle,
        properties=[
            by_definition(
                "best-cut",
                "The threshold is the midpoint with the largest gain.",
                where(
                    rows(3, 12, ["x"], x=whole(0, 40), y=whole(0, 1)),
                    lambda case: _has_one_best_cut(*_arguments(case)),
                ),
                examples=[{"x": [4, 1, 9, 2, 6], "y": [1, 0, 1, 1, 1]}],
                draws=20,
            ),
            by_definition(
                "tied-values",
                "Rows with the same value stay on the same side.",
                where(
                    rows(5, 14, x=whole(0, 3), y=whole(0, 1)),
                    lambda case: _has_one_best_cut(*_arguments(case)),
                ),
                examples=[{"x": [1, 2, 2, 2, 3], "y": [0, 0, 1, 1, 1]}],
                draws=20,
            ),
        ],
        mistakes=mistakes(
            sides_weighted_equally,
            threshold_at_a_value,
            returns_the_impurity,
            one_class_counted,
            cuts_between_equal_values,
        ),
        shrink_budget=100,
    )
