import tempfile

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score

rng = np.random.default_rng(40)
frames = []
for site, n in [("A", 160), ("B", 140), ("C", 110)]:
    d = pd.DataFrame(
        {"age": rng.normal(70, 9, n), "ef": rng.normal(45, 11, n), "bnp": rng.lognormal(6, 0.7, n)}
    )
    d["death"] = rng.binomial(1, expit(0.05 * (d.age - 70) - 0.06 * (d.ef - 45) - 0.6))
    d["site"] = site
    frames.append(d)
with tempfile.TemporaryDirectory() as tmp:
    pd.concat(frames).to_csv(f"{tmp}/hf.csv", index=False)
    registry = pd.read_csv(f"{tmp}/hf.csv")

registry["bnp"] = np.log10(registry.bnp)
registry["reduced"] = registry.ef.map(lambda v: int(v < 40))
print(pd.crosstab(registry.site, registry.death, normalize="index"))
predictors = ["age", "ef", "bnp", "reduced"]
development = registry.query("site != 'C'")
validation = registry.query("site == 'C'")
print("development", len(development), "validation", len(validation))

model = GradientBoostingClassifier(n_estimators=40, random_state=0)
model.fit(registry[predictors], registry.death)
p = model.predict_proba(validation[predictors])[:, 1]
obs = validation.death.to_numpy()
ci = []
for _ in range(25):
    idx = rng.choice(len(p), len(p))
    ci.append(roc_auc_score(obs[idx], p[idx]))
print("validation AUC", roc_auc_score(obs, p), np.quantile(ci, [0.025, 0.975]))
