import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import brier_score_loss
from sklearn.naive_bayes import GaussianNB

X, y = make_classification(900, 10, n_informative=5, n_redundant=3, flip_y=0.08, random_state=6)
df = pd.DataFrame(X).add_prefix("lab")
labs = df.columns.tolist()
df["event"] = y
df["sex"] = np.random.default_rng(6).choice(["F", "M"], len(df))
df = df.sample(frac=1, random_state=6).reset_index(drop=True)
parts = {"fit": df.iloc[:450], "cal": df.iloc[450:675], "test": df.iloc[675:].copy()}
for k, v in parts.items():
    print(k, v.shape, round(v.event.mean(), 3))

base = GaussianNB().fit(parts["fit"][labs], parts["fit"].event)
iso = IsotonicRegression(out_of_bounds="clip")
iso.fit(base.predict_proba(parts["cal"][labs])[:, 1], parts["cal"].event)

te = parts["test"]
te["raw"] = base.predict_proba(te[labs])[:, 1]
te["calibrated"] = iso.predict(te["raw"])
te["band"] = pd.qcut(te["calibrated"], 5, duplicates="drop")
rel = te.groupby("band", observed=True).agg(
    n=("event", "size"), obs=("event", "mean"), exp=("calibrated", "mean")
)
ece = 0
for _, row in rel.iterrows():
    ece += row["n"] / len(te) * abs(row["obs"] - row["exp"])
print(rel, "\nECE", ece)
long = te.melt(id_vars=["sex", "event"], value_vars=["raw", "calibrated"])
for (kind, sex), g in long.groupby(["variable", "sex"]):
    print(kind, sex, "Brier", round(brier_score_loss(g.event, g.value), 4))
