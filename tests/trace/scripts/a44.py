import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

rng = np.random.default_rng(19)
icu = pd.MultiIndex.from_product([range(40), range(24)], names=["stay", "hour"]).to_frame(
    index=False
)
state = rng.normal(0, 0.4, (40, 24)).cumsum(axis=1).ravel()
icu["map"] = 75 - 4 * state + rng.normal(0, 6, len(icu))
icu["lactate"] = np.where(icu["hour"] % 6 == 5, np.exp(0.6 + 0.3 * state), np.nan)
icu["pressor_next_hour"] = (state + rng.normal(0, 0.6, len(icu)) > 0.8).astype(int)

icu = icu.sort_values(["stay", "hour"])
icu["lactate"] = icu.groupby("stay")["lactate"].bfill()

train, test = icu[icu["stay"] < 28], icu[icu["stay"] >= 28]
inputs = ["map", "lactate"]
alarm = XGBClassifier(n_estimators=15, max_depth=2, n_jobs=1)
alarm.fit(train[inputs], train["pressor_next_hour"])
print(
    "hourly AUROC",
    roc_auc_score(test["pressor_next_hour"], alarm.predict_proba(test[inputs])[:, 1]),
)
