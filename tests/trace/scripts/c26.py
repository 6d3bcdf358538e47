import tempfile

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(12)
subjects = pd.DataFrame(
    {
        "subject_id": [f"S{i:03d}" for i in range(50)],
        "age": rng.integers(45, 85, 50),
        "status": rng.integers(0, 2, 50),
    }
)
recs = []
for _, s in subjects.iterrows():
    voice = rng.normal(0.4 * s.status, 1, 3)
    for take in range(6):
        j, sh, h = voice + rng.normal(0, 0.15, 3)
        recs.append(dict(subject_id=s.subject_id, take=take, jitter=j, shimmer=sh, hnr=h))
with tempfile.TemporaryDirectory() as tmp:
    pd.DataFrame(recs).to_csv(f"{tmp}/recordings.csv", index=False)
    rec = pd.read_csv(f"{tmp}/recordings.csv")

df = rec.merge(subjects, on="subject_id", how="left")
print(df.groupby("status")[["jitter", "shimmer", "hnr"]].mean())
print(len(df), "recordings,", df.subject_id.nunique(), "people")
df["older"] = df.age.apply(lambda a: "65+" if a >= 65 else "<65")
feats = ["jitter", "shimmer", "hnr", "age"]

tr, te = train_test_split(df, test_size=0.3, stratify=df.status, random_state=1)
rf = RandomForestClassifier(20, n_jobs=2, random_state=1).fit(tr[feats], tr.status)
te = te.assign(pred=rf.predict(te[feats]))
print("accuracy", accuracy_score(te.status, te.pred))
for name, part in te.groupby("older"):
    print(name, len(part), accuracy_score(part.status, part.pred))
