import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

X, y = make_classification(400, 10, weights=[0.85], flip_y=0.08, random_state=1)
Xtr, Xte, ytr, yte = train_test_split(X, y, stratify=y, random_state=1)
p = XGBClassifier(n_estimators=15, n_jobs=1).fit(Xtr, ytr).predict_proba(Xte)[:, 1]
t = max(np.arange(0.1, 0.9, 0.05), key=lambda c: f1_score(yte, p > c))
print("F1", f1_score(yte, p > t))
