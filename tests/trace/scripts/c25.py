import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.impute import KNNImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(60)
COLS = ["age", "gcs", "urea", "rr"]
with tempfile.TemporaryDirectory() as tmp:
    for h in ["bergen", "cork", "ghent", "lyon"]:
        d = pd.DataFrame(rng.normal([68, 12, 8, 22], [12, 2, 3, 5], (110, 4)), columns=COLS)
        d["icu"] = rng.binomial(1, expit(0.3 * (d.urea - 8) - 0.4 * (d.gcs - 12) - 0.5))
        d.loc[rng.random(110) < 0.12, "urea"] = np.nan
        d.to_csv(Path(tmp) / f"{h}.csv", index=False)
    sites = {f.stem: pd.read_csv(f) for f in sorted(Path(tmp).glob("*.csv"))}

for d in sites.values():
    d["gcs"] = d.gcs.round().clip(3, 15)
pooled = pd.concat(sites, names=["site", "row"])
print(pooled.groupby("site").mean().round(1))


def hanley_se(a, n1, n0):
    q1, q2 = a / (2 - a), 2 * a * a / (1 + a)
    return np.sqrt((a * (1 - a) + (n1 - 1) * (q1 - a * a) + (n0 - 1) * (q2 - a * a)) / (n1 * n0))


res = []
for name, held in sites.items():
    dev = pooled.drop(index=name, level="site")
    m = make_pipeline(StandardScaler(), KNNImputer(), LogisticRegression()).fit(dev[COLS], dev.icu)
    a = roc_auc_score(held.icu, m.predict_proba(held[COLS])[:, 1])
    res.append({"site": name, "auc": a, "se": hanley_se(a, held.icu.sum(), (1 - held.icu).sum())})
res = pd.DataFrame(res)
for _, r in res.iterrows():
    print(f"{r.site}: {r.auc:.2f} ({r.auc - 1.96 * r.se:.2f}, {r.auc + 1.96 * r.se:.2f})")
print("pooled AUC", np.average(res.auc, weights=res.se**-2))
