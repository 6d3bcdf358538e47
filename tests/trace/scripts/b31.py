import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

rng = np.random.default_rng(30)
records = []
for k in range(40):
    base = rng.normal(size=4) + 0.3 * (k % 2)
    for z in range(6):
        records.append([f"GBM-{k:03d}", z, *(base + rng.normal(0, 0.15, 4)), k % 2])
names = ["glcm_Contrast", "glcm_Idm", "firstorder_Entropy", "glrlm_RunVariance"]

with tempfile.TemporaryDirectory() as tmp:
    path = Path(tmp) / "pyradiomics.csv"
    pd.DataFrame(records, columns=["PatientID", "slice", *names, "MGMT"]).to_csv(path, index=False)
    df = pd.read_csv(path)

train, test = train_test_split(df, test_size=0.25, stratify=df.MGMT, random_state=0)
clf = XGBClassifier(n_estimators=25, n_jobs=1).fit(train[names].values, train.MGMT.values)
print("AUC", roc_auc_score(test.MGMT, clf.predict_proba(test[names].values)[:, 1]))
