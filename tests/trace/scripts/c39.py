import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(101)
people = pd.DataFrame(
    {"pid": range(48), "af": [0, 1] * 24, "device": rng.choice(["patch", "holter"], 48)}
)
chunks = []
for p in people.itertuples():
    centre = rng.normal(p.af * 0.9, 1, 4)
    chunk = pd.DataFrame(centre + rng.normal(0, 0.4, (8, 4)), columns=["rr", "qrs", "pr", "qt"])
    chunks.append(chunk.assign(pid=p.pid))
beats = pd.concat(chunks, ignore_index=True).merge(people, on="pid")
print(beats.groupby("pid").size().describe())
beats.eval("qt_rr = qt - rr", inplace=True)
feats = ["rr", "qrs", "pr", "qt", "qt_rr"]

pipe = make_pipeline(StandardScaler(), LogisticRegression(C=0.5))
cv = StratifiedGroupKFold(4, shuffle=True, random_state=0)
with parallel_config(backend="threading"):
    beats["p"] = cross_val_predict(
        pipe, beats[feats], beats.af, groups=beats.pid, cv=cv, method="predict_proba", n_jobs=2
    )[:, 1]
per_patient = beats.groupby(["pid", "device"], as_index=False).agg(
    p=("p", "mean"), af=("af", "first")
)
out = {
    "beat": roc_auc_score(beats.af, beats.p),
    "patient": roc_auc_score(per_patient.af, per_patient.p),
}
for dev, g in per_patient.groupby("device"):
    out[dev] = roc_auc_score(g.af, g.p)
for k, v in out.items():
    print(f"{k:>8} AUC {v:.3f}")
