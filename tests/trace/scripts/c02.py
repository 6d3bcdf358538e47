import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score


def recruit(n, site, shift, seed):
    g = np.random.default_rng(seed)
    d = pd.DataFrame(
        {
            "age": g.normal(64 + shift, 11, n),
            "lactate": g.lognormal(0.6, 0.5, n),
            "sbp": g.normal(118, 20, n),
        }
    )
    d["died"] = g.binomial(1, expit(-1 + 0.05 * (d.age - 64) + 0.7 * (d.lactate - 2)))
    d.loc[g.random(n) < 0.1, "lactate"] = np.nan
    return d.assign(site=site)


with tempfile.TemporaryDirectory() as tmp:
    recruit(300, "leeds", 0, 1).to_csv(Path(tmp) / "leeds.csv", index=False)
    recruit(180, "porto", 4, 2).to_csv(Path(tmp) / "porto.csv", index=False)
    deriv = pd.read_csv(Path(tmp) / "leeds.csv")
    ext = pd.read_csv(Path(tmp) / "porto.csv")

VARS = ["age", "lactate", "sbp"]
both = pd.concat([deriv, ext], ignore_index=True)
print(
    both.melt(id_vars="site", value_vars=VARS)
    .groupby(["variable", "site"])
    .value.agg(["mean", "std"])
)
for v in VARS:
    print(v, stats.mannwhitneyu(deriv[v].dropna(), ext[v].dropna()).pvalue)

med = deriv[VARS].median()
for cohort in (deriv, ext):
    cohort.fillna(med, inplace=True)
mu, sd = deriv[VARS].mean(), deriv[VARS].std()
for cohort in (deriv, ext):
    cohort[VARS] = (cohort[VARS] - mu) / sd
fit = sm.Logit(deriv.died, sm.add_constant(deriv[VARS])).fit(disp=0)
risk = fit.predict(sm.add_constant(ext[VARS]))
rng = np.random.default_rng(0)
boots = []
for _ in range(30):
    i = rng.integers(0, len(ext), len(ext))
    boots.append(roc_auc_score(ext.died.iloc[i], risk.iloc[i]))
print("external AUC", roc_auc_score(ext.died, risk), np.percentile(boots, [2.5, 97.5]))
print("O/E", ext.died.sum() / risk.sum())
