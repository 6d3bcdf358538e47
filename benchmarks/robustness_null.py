"""How often each test finds that the classes differ: `python benchmarks/robustness_null.py [RUNS]`.

Each synthetic study has 115 matched sets of five, and four classes of 27 features.
"""

import sys

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import stats
from timing import row, table

from radcheck.reference.robustness import evaluate_classes

# Each class's shift in cases, in SDs of a feature.
SCENARIOS = {
    "No signal": [0] * 4,
    "The same in every class": [0.2] * 4,
    "In A alone": [0.2, 0, 0, 0],
}


def study(shifts, seed):
    rng, y, sets = np.random.default_rng(seed), np.arange(575) % 5 == 0, np.arange(575) // 5
    # Features come in correlated families of nine, and matched women are a little alike.
    X = 0.7 * rng.normal(size=(575, 12)).repeat(9, axis=1) + 0.65 * rng.normal(size=(575, 108))
    X += 0.3 * rng.normal(size=(115, 1))[sets] + np.outer(y, np.repeat(shifts, 27))
    classes = dict(zip("ABCD", np.arange(108).reshape(4, 27).tolist(), strict=True))
    found = evaluate_classes(pd.DataFrame(X), y, classes, matched_set=sets, shuffles=19, rng=rng)
    return found.published.p, stats.f_oneway(*found.aucs.mean(axis=2)).pvalue, found.p


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    table("Signal", "Studies", "Published mixed model", "ANOVA of the 40 models", "Shuffles")
    for at, (name, shifts) in enumerate(SCENARIOS.items()):
        count = runs // (4 if at else 1)
        p = Parallel(-1)(delayed(study)(shifts, seed) for seed in range(count))
        row(name, str(count), *(f"{share:.1%}" for share in np.mean(np.array(p) <= 0.05, axis=0)))
