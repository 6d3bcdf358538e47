import os
import tempfile

import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.model_selection import KFold
from xgboost import XGBRegressor

X, y = load_diabetes(return_X_y=True)
reg = XGBRegressor(n_estimators=15, max_depth=2, n_jobs=1)

errors = []
for a, b in KFold(3, shuffle=True, random_state=7).split(X):
    reg.fit(X[a], y[a])
    errors.append(np.abs(reg.predict(X[b]) - y[b]).mean())

reg.fit(X, y)
with tempfile.TemporaryDirectory() as out:
    reg.save_model(os.path.join(out, "progression.json"))
print(f"CV MAE {np.mean(errors):.1f}; top feature index {reg.feature_importances_.argmax()}")
