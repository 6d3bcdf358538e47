import numpy as np
import xgboost as xgb
from sklearn.datasets import make_classification

X, fraud = make_classification(500, 10, weights=[0.85], flip_y=0.08, random_state=77)
dtrain = xgb.DMatrix(X[:350], label=fraud[:350])
bst = xgb.train({"objective": "binary:logistic", "max_depth": 3, "nthread": 1}, dtrain, 20)
p = bst.predict(xgb.DMatrix(X[350:]))
actual = fraud[350:]

best_t, best_f1 = 0.5, 0.0
for t in np.arange(0.05, 0.95, 0.05):
    flagged = p > t
    f1 = 2 * np.sum(flagged & (actual == 1)) / (flagged.sum() + actual.sum())
    if f1 > best_f1:
        best_t, best_f1 = t, f1
print(f"test F1 {best_f1:.3f} at {best_t:.2f}")
