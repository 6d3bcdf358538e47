import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

expr, subtype = make_classification(120, 80, n_informative=5, random_state=6)

ranker = XGBClassifier(n_estimators=15, max_depth=2, n_jobs=1)
ranker.fit(expr, subtype)
panel = np.argsort(ranker.feature_importances_)[::-1][:8]

Xa, Xb, ya, yb = train_test_split(expr[:, panel], subtype, stratify=subtype, random_state=2)
final = XGBClassifier(n_estimators=25, max_depth=2, n_jobs=1).fit(Xa, ya)
print("8-gene panel accuracy:", (final.predict(Xb) == yb).mean())
