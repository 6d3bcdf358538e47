"""A kernel model is a weighted sum of bumps, one on each training row."""

import numpy as np

from radcheck.contracts.contract import Call, Case, Contract, mistakes
from radcheck.contracts.drawing import one_of, record, seeds, whole
from radcheck.contracts.judging import agrees_with
from radcheck.reference.arrays import Floats

_TOLERANCE = 1e-6


def oracle(train: Floats, y: Floats, test: Floats, gamma: float, penalty: float) -> Floats:
    """Solve (K + penalty·I)α = y with the kernel exp(-gamma·distance²), and sum α times each test
    row's kernels. There is no intercept, as in scikit-learn's KernelRidge."""

    def against_training(rows: Floats) -> Floats:
        return np.array([np.exp(-gamma * ((u - train) ** 2).sum(axis=1)) for u in rows])

    alpha = np.linalg.solve(against_training(train) + penalty * np.eye(len(train)), y)
    return np.asarray(against_training(test) @ alpha)


def distance_not_squared(
    train: Floats, y: Floats, test: Floats, gamma: float, penalty: float
) -> Floats:
    """The kernel falls with the distance and not its square, so it is not the Gaussian one."""
    K, new = (np.exp(-gamma * np.linalg.norm(u[:, None] - train, axis=2)) for u in (train, test))
    return np.asarray(new @ np.linalg.solve(K + penalty * np.eye(len(y)), y))


def gamma_taken_as_a_width(
    train: Floats, y: Floats, test: Floats, gamma: float, penalty: float
) -> Floats:
    """gamma is used as the bump's standard deviation. It is an inverse: larger means narrower."""
    return oracle(train, y, test, 1 / (2 * gamma**2), penalty)


def penalty_against_the_mean_error(
    train: Floats, y: Floats, test: Floats, gamma: float, penalty: float
) -> Floats:
    """The squared errors are averaged and not summed, so the penalty is n times too strong."""
    return oracle(train, y, test, gamma, len(y) * penalty)


def outcome_centred(train: Floats, y: Floats, test: Floats, gamma: float, penalty: float) -> Floats:
    """The mean outcome is taken off and added back. That is often wise, but it is the caller's
    choice: this model has no intercept."""
    return np.asarray(y.mean() + oracle(train, y - y.mean(), test, gamma, penalty))


def kernel_weighted_average(
    train: Floats, y: Floats, test: Floats, gamma: float, penalty: float
) -> Floats:
    """The outcomes are averaged with kernel weights, which is a smoother. No system is solved."""
    weights = np.exp(-gamma * ((test[:, None] - train) ** 2).sum(axis=2))
    return np.asarray(weights @ y / weights.sum(axis=1))


def _study(case: Case) -> Call:
    rng, n, p = np.random.default_rng(case["seed"]), case["rows"], case["columns"]
    train, test = rng.standard_normal((n, p)).round(1), rng.standard_normal((3, p)).round(1)
    if case["repeated"]:
        train[1] = test[0] = train[0]
    y = rng.permutation(np.arange(n) % 2).astype(float)
    return train, y, test, np.array(case["gamma"]), np.array(case["penalty"])


def contract() -> Contract:
    by_definition = agrees_with(oracle, _study, _TOLERANCE)
    settings = {
        "rows": whole(2, 10),
        "columns": whole(1, 3),
        "gamma": one_of(0.5, 0.1, 2.0),
        "penalty": one_of(0.5, 0.01, 3.0),
        "seed": seeds(),
    }
    return Contract(
        name="kernel-ridge",
        parameters=("train", "y", "test", "gamma", "penalty"),
        returns="a prediction for each test row",
        conventions=(
            "The kernel is exp(-gamma·‖u - v‖²), and the weights solve (K + penalty·I)α = y for a "
            "positive penalty. Nothing is centred, scaled or clipped, and there is no intercept."
        ),
        shape=lambda train, y, test, *others: (len(test),),
        reference=oracle,
        oracle=oracle,
        properties=[
            by_definition(
                "dual-solution",
                "Each prediction is the kernel-weighted sum of the solved weights.",
                record(repeated=one_of(False), **settings),
                draws=20,
            ),
            by_definition(
                "repeated-rows",
                "Identical rows make K singular, and the penalty still gives one answer.",
                record(repeated=one_of(True), **settings),
                draws=10,
            ),
        ],
        mistakes=mistakes(
            distance_not_squared,
            gamma_taken_as_a_width,
            penalty_against_the_mean_error,
            outcome_centred,
            kernel_weighted_average,
        ),
        tolerance=_TOLERANCE,
        shrink_budget=60,
    )
