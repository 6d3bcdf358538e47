import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(31)
patients = pd.DataFrame(
    {
        "patient_id": np.arange(1000, 1060),
        "egfr": rng.normal(70, 18, 60),
        "sbp": rng.normal(135, 15, 60),
        "ckd": rng.integers(0, 2, 60),
    }
)
visits = patients.loc[patients.index.repeat(5)].reset_index(drop=True)
visits[["egfr", "sbp"]] += rng.normal(0, 1.5, (len(visits), 2))

train, test = train_test_split(visits, test_size=0.25, stratify=visits.ckd, random_state=31)
cols = ["egfr", "sbp"]
forest = RandomForestClassifier(20, random_state=0).fit(train[cols], train.ckd)
print("AUC for new patients", roc_auc_score(test.ckd, forest.predict_proba(test[cols])[:, 1]))
