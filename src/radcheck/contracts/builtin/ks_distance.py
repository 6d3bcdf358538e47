"""The widest gap between two empirical distribution functions."""

import numpy as np

from radcheck.contracts.contract import Contract, mistakes
from radcheck.contracts.drawing import merged, rows, whole
from radcheck.contracts.judging import agrees_with, arrays, unchanged_by
from radcheck.reference.arrays import Floats


def oracle(a: Floats, b: Floats) -> float:
    """The two-sided, two-sample Kolmogorov-Smirnov statistic. Equal values step together."""
    return max(abs(_gap(a, b, at)) for at in [*a, *b])


def reference(a: Floats, b: Floats) -> float:
    both = np.append(a, b)
    first, second = (np.searchsorted(np.sort(each), both, "right") / len(each) for each in (a, b))
    return float(np.abs(first - second).max())


def _gap(a: Floats, b: Floats, at: float) -> float:
    return float(sum(a <= at) / len(a) - sum(b <= at) / len(b))


def one_sided(a: Floats, b: Floats) -> float:
    """The gap keeps its sign, so a shift in one of the two directions goes unseen."""
    return max(_gap(a, b, at) for at in [*a, *b])


def one_sample_searched(a: Floats, b: Floats) -> float:
    """The curves are compared only at the values of a. The widest gap may open at one of b."""
    return max(abs(_gap(a, b, at)) for at in a)


def ties_taken_one_at_a_time(a: Floats, b: Floats) -> float:
    """The gap is measured part of the way through a run of equal values, so even identical samples
    seem to differ."""
    steps = np.repeat([1 / len(a), -1 / len(b)], [len(a), len(b)])
    return float(abs(steps[np.argsort(np.append(a, b), kind="stable")].cumsum()).max())


def shares_not_accumulated(a: Floats, b: Floats) -> float:
    """The shares at each value are compared, and not the shares at or below it."""
    return float(max(abs((a == at).mean() - (b == at).mean()) for at in [*a, *b]))


def scaled_for_a_test(a: Floats, b: Floats) -> float:
    """The distance is multiplied by √(nm/(n + m)), as for a p-value, so it grows with the
    samples."""
    return float(oracle(a, b) * np.sqrt(len(a) * len(b) / (len(a) + len(b))))


def contract() -> Contract:
    arguments = arrays("a", "b")
    even, odd = whole(0, 12).map(lambda x: 2 * x), whole(0, 12).map(lambda x: 2 * x + 1)
    distinct = merged(rows(1, 6, ["a"], a=even), rows(1, 8, ["b"], b=odd))
    tied = merged(rows(2, 8, a=whole(0, 3)), rows(2, 8, b=whole(0, 3)))
    between_grid_points = {"a": [0, 1.0001, 1.0002, 10**6], "b": [0, 1.0003, 1.0004, 10**6]}
    is_right = agrees_with(oracle, arguments)
    return Contract(
        name="ks-distance",
        parameters=("a", "b"),
        returns="the Kolmogorov-Smirnov distance",
        conventions=(
            "The largest |Fa(x) - Fb(x)| over all x, where F(x) is the share of a sample at or "
            "below x. The samples are not empty, and need be neither sorted nor of one size."
        ),
        shape=lambda a, b: (),
        reference=reference,
        oracle=oracle,
        properties=[
            is_right(
                "definition",
                "The widest gap counts, wherever it is and whichever curve is higher.",
                distinct,
                examples=[
                    {"a": [8, 4], "b": [1, 5, 3]},
                    {"a": [0, 2], "b": [7, 3, 5]},
                    between_grid_points,
                ],
                draws=15,
            ),
            is_right(
                "ties",
                "Equal values step together, within a sample and across the two.",
                tied,
                examples=[{"a": [1, 1, 3], "b": [3, 1, 1]}, {"a": [1, 3, 3, 5], "b": [3, 5, 5]}],
                draws=15,
            ),
            unchanged_by(
                "order-and-scale",
                "Neither the order of the two nor an increasing map of both matters.",
                tied,
                arguments,
                lambda a, b: (b**3 - 5, a**3 - 5),
            ),
        ],
        mistakes=mistakes(
            one_sided,
            one_sample_searched,
            ties_taken_one_at_a_time,
            shares_not_accumulated,
            scaled_for_a_test,
        ),
        shrink_budget=60,
    )
