import tempfile

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(5)
N = 160
demo = pd.DataFrame({"patient_id": np.arange(N), "age": rng.integers(30, 85, N)})
frail = rng.normal(size=N)
demo["readmit"] = rng.binomial(1, expit(1.5 * frail))
labs = pd.DataFrame({"patient_id": np.repeat(np.arange(N), 4), "visit": np.tile(range(4), N)})
labs["creat"] = 90 + 12 * np.repeat(frail, 4) + rng.normal(0, 10, 4 * N)
labs["hb"] = 13 - np.repeat(frail, 4) + rng.normal(0, 1, 4 * N)
labs.loc[rng.random(4 * N) < 0.1, "hb"] = -999
with tempfile.TemporaryDirectory() as tmp:
    labs.to_csv(f"{tmp}/labs.csv", index=False)
    labs = pd.read_csv(f"{tmp}/labs.csv")

labs.replace(-999, np.nan, inplace=True)
labs["hb"] = labs.hb.fillna(labs.groupby("patient_id").hb.transform("mean"))
long = labs.melt(id_vars=["patient_id", "visit"], var_name="test")
print(long.groupby("test").value.describe())
wide = long.pivot_table(
    index="patient_id", columns="test", values="value", aggfunc=["mean", "max", "std"]
)
wide.columns = ["_".join(c) for c in wide.columns]
tbl = demo.merge(wide, left_on="patient_id", right_index=True).set_index("patient_id")

y = tbl.pop("readmit")
Xa, Xb, ya, yb = train_test_split(tbl, y, test_size=0.3, random_state=3, stratify=y)
m = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression()).fit(Xa, ya)
p = m.predict_proba(Xb)[:, 1]
print({"auc": roc_auc_score(yb, p), "brier": brier_score_loss(yb, p)})
