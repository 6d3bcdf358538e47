import numpy as np
from scipy.stats import rankdata
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier


def auc(y, s):
    pos = y.sum()
    return (rankdata(s)[y == 1].sum() - pos * (pos + 1) / 2) / (pos * (len(y) - pos))


X, y = load_breast_cancer(return_X_y=True)
Xtr, Xte, ytr, yte = train_test_split(X[:, :8], y, stratify=y, random_state=4)
s = XGBClassifier(n_estimators=15, max_depth=2, n_jobs=1).fit(Xtr, ytr).predict_proba(Xte)[:, 1]

rng = np.random.default_rng(0)
boots = []
for _ in range(100):
    i = rng.choice(len(yte), len(yte))
    boots.append(auc(yte[i], s[i]))
lo, hi = np.percentile(boots, [2.5, 97.5])
print(f"AUC {auc(yte, s):.3f} (95% CI {lo:.3f}-{hi:.3f})")
