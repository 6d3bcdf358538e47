import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier


class CFG:
    seed = 2024
    rounds = 50
    patience = 5


X, y = make_classification(600, 12, n_informative=5, weights=[0.8], random_state=CFG.seed)
data = pd.DataFrame(X).add_prefix("var_")
cols = list(data.columns)
data["target"] = y
print(data.target.value_counts(normalize=True))
data["row_mean"] = data[cols].mean(axis=1)
data["row_std"] = data[cols].std(axis=1)
data["row_max"] = data[cols].max(axis=1)
cols += ["row_mean", "row_std", "row_max"]

rest, test = train_test_split(data, test_size=0.2, stratify=data.target, random_state=CFG.seed)
trn, val = train_test_split(rest, test_size=0.25, stratify=rest.target, random_state=CFG.seed)
spw = (trn.target == 0).sum() / trn.target.sum()
model = XGBClassifier(
    n_estimators=CFG.rounds,
    max_depth=3,
    scale_pos_weight=spw,
    early_stopping_rounds=CFG.patience,
    n_jobs=1,
)
model.fit(trn[cols], trn.target, eval_set=[(val[cols], val.target)], verbose=False)
print("stopped at", model.best_iteration)

pv = model.predict_proba(val[cols])[:, 1]
f1s = {}
for t in np.arange(0.2, 0.8, 0.1):
    f1s[t] = f1_score(val.target, pv > t)
cut = max(f1s, key=f1s.get)
pt = model.predict_proba(test[cols])[:, 1]
print("AUC", roc_auc_score(test.target, pt))
print("F1", f1_score(test.target, pt > cut), "at", round(cut, 2))
