import tempfile

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.special import expit, logit
from sklearn.metrics import brier_score_loss


def simulate(n, intercept, seed):
    r = np.random.default_rng(seed)
    d = pd.DataFrame(
        {"age": r.normal(60, 10, n), "chol": r.normal(5.4, 1, n), "smoker": r.integers(0, 2, n)}
    )
    d["cvd"] = r.binomial(
        1, expit(intercept + 0.06 * (d.age - 60) + 0.4 * (d.chol - 5.4) + 0.7 * d.smoker)
    )
    return d


def net_benefit(y, p, t):
    treat = p >= t
    return ((treat & (y == 1)).sum() - (treat & (y == 0)).sum() * t / (1 - t)) / len(y)


uk = simulate(400, -1.6, 1)
us = simulate(400, -0.8, 2)
us["chol"] *= 38.67
with tempfile.TemporaryDirectory() as tmp:
    us.rename(columns=str.upper).to_csv(f"{tmp}/us.csv", sep=";", index=False)
    us = pd.read_csv(f"{tmp}/us.csv", sep=";")
us.columns = us.columns.str.lower()
us["chol"] /= 38.67
print(pd.concat({"uk": uk.mean(), "us": us.mean()}, axis=1))

original = smf.glm("cvd ~ age + chol + smoker", uk, family=sm.families.Binomial()).fit()
us["original"] = original.predict(us)
us["lp"] = logit(us["original"])
update, check = us.iloc[:160], us.iloc[160:].copy()
recal = smf.logit("cvd ~ lp", update).fit(disp=0)
check["updated"] = recal.predict(check)

rows = []
for version in ("original", "updated"):
    print(version, "Brier", brier_score_loss(check.cvd, check[version]))
    for t in (0.1, 0.2, 0.3, 0.4):
        rows.append({"version": version, "t": t, "nb": net_benefit(check.cvd, check[version], t)})
print(pd.DataFrame(rows).pivot(index="t", columns="version", values="nb").round(3))
