from collections import Counter

import numpy as np
import pandas as pd
from imblearn.over_sampling import RandomOverSampler
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(36)
pts = pd.DataFrame(
    {"subject_id": range(150), "age": rng.integers(25, 90, 150), "charlson": rng.poisson(2, 150)}
)
adm = pd.DataFrame({"subject_id": np.repeat(pts.subject_id.values, rng.integers(1, 5, 150))})
adm["los"] = rng.gamma(2, 2.5, len(adm))
adm["sodium"] = rng.normal(138, 4, len(adm))
adm["delirium"] = rng.binomial(
    1, expit(-2 + 0.05 * (pts.age.values[adm.subject_id] - 58) - 0.15 * (adm.sodium - 138))
)
adm.loc[rng.random(len(adm)) < 0.1, "sodium"] = np.nan
print(adm.subject_id.value_counts().value_counts().sort_index())

pts_train, pts_test = train_test_split(pts, test_size=0.3, random_state=0)
train = adm.merge(pts_train, on="subject_id")
test = adm.merge(pts_test, on="subject_id")
assert not set(train.subject_id) & set(test.subject_id)
cols = ["age", "charlson", "los", "sodium"]
fill = {"sodium": train.sodium.median()}
train.fillna(fill, inplace=True)
test.fillna(fill, inplace=True)

Xr, yr = RandomOverSampler(random_state=0).fit_resample(train[cols], train.delirium)
print(Counter(yr))
rf = RandomForestClassifier(20, max_depth=3, random_state=0, n_jobs=2).fit(Xr, yr)
test["p"] = rf.predict_proba(test[cols])[:, 1]
by_patient = test.groupby("subject_id").indices
aucs = []
for _ in range(20):
    ids = rng.choice(list(by_patient), len(by_patient))
    s = test.iloc[np.concatenate([by_patient[i] for i in ids])]
    aucs.append(roc_auc_score(s.delirium, s.p))
print("AUC", roc_auc_score(test.delirium, test.p), np.percentile(aucs, [2.5, 97.5]))
