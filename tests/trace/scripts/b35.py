import numpy as np
from imblearn.over_sampling import ADASYN
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from xgboost import XGBClassifier

data, target = make_classification(260, 12, weights=[0.87], class_sep=0.6, random_state=14)
data, target = ADASYN(random_state=0).fit_resample(data, target)

oof = np.zeros(len(target))
for trn_idx, val_idx in StratifiedKFold(3, shuffle=True, random_state=42).split(data, target):
    m = XGBClassifier(n_estimators=15, max_depth=3, n_jobs=1)
    m.fit(data[trn_idx], target[trn_idx])
    oof[val_idx] = m.predict(data[val_idx])
print("OOF F1", f1_score(target, oof))
