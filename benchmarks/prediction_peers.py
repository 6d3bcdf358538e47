"""The prediction references beside their peers: `python benchmarks/prediction_peers.py`."""

import os

from timing import ONE_THREAD, row, seconds, table

os.environ.update(ONE_THREAD)

import numpy as np
from scipy import stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from statsmodels.stats.outliers_influence import variance_inflation_factor

from radcheck.reference.collinearity import vif
from radcheck.reference.discrimination import bootstrap_auc
from radcheck.reference.leakage import leakage_experiment

RNG = np.random.default_rng(0)


def compare(job, ours, peer, theirs):
    own, other = seconds(ours), seconds(theirs, repeats=1)
    row(job, 1000 * own, peer, 1000 * other, f"{other / own:.0f}x")


def auc_by_ranks(y, scores, axis):
    cases = y.sum(axis)
    rank_sum = (stats.rankdata(scores, axis=axis) * y).sum(axis)
    return (rank_sum - cases * (cases + 1) / 2) / (cases * (y.shape[axis] - cases))


def auc_intervals(n):
    y = (RNG.random(n) < 0.3).astype(int)
    scores = y + RNG.standard_normal(n)
    for name, statistic in {
        "vectorised ranks": auc_by_ranks,
        "`roc_auc_score`": roc_auc_score,
    }.items():
        compare(
            f"AUC interval, {n:,} rows",
            lambda: bootstrap_auc(y, scores, rng=0),
            f"`scipy.stats.bootstrap`, {name}",
            lambda statistic=statistic: stats.bootstrap(
                (y, scores),
                statistic,
                paired=True,
                n_resamples=2000,
                method="percentile",
                batch=200,
            ),
        )


def plain_leakage_loop():
    for _ in range(40):
        X, y = RNG.standard_normal((100, 500)), RNG.integers(0, 2, 100)
        leaky = LogisticRegression(), SelectKBest(k=10).fit_transform(X, y)
        nested = make_pipeline(SelectKBest(k=10), LogisticRegression()), X
        for model, features in (leaky, nested):
            roc_auc_score(
                y, cross_val_predict(model, features, y, cv=KFold(5), method="decision_function")
            )


if __name__ == "__main__":
    table("Job", "radcheck (ms)", "Peer", "Peer (ms)", "Lead")
    auc_intervals(210)
    auc_intervals(10_000)
    X = RNG.standard_normal((1000, 500)) + RNG.standard_normal((1000, 1))
    design = np.column_stack([X, np.ones(len(X))])
    compare(
        "VIF, 1,000 x 500",
        lambda: vif(X),
        "statsmodels' loop",
        lambda: [variance_inflation_factor(design, j) for j in range(500)],
    )
    compare(
        "Leakage experiment",
        lambda: leakage_experiment(rng=0),
        "scikit-learn loop",
        plain_leakage_loop,
    )
