import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import brier_score_loss

COVARIATES = ["egfr", "bypass_min", "bmi"]


def read_operations(n=500):
    rng = np.random.default_rng(17)
    ops = pd.DataFrame(rng.normal([70, 110, 28], [18, 30, 4], (n, 3)), columns=COVARIATES)
    ops["year"] = np.sort(rng.integers(2015, 2022, n))
    ops["aki"] = (ops.bypass_min / 30 - ops.egfr / 18 + rng.normal(0, 1.5, n) > 1).astype(int)
    return ops


if __name__ == "__main__":
    ops = read_operations()
    dev = ops[ops["year"].between(2015, 2019)]
    later = ops[ops["year"].between(2019, 2021)]
    forest = RandomForestClassifier(20, random_state=0).fit(dev[COVARIATES], dev["aki"])
    p = forest.predict_proba(later[COVARIATES])[:, 1]
    print(f"temporal validation Brier: {brier_score_loss(later['aki'], p):.3f}")
