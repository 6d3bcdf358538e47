import numpy as np
from scipy.ndimage import uniform_filter1d
from sklearn.metrics import mean_absolute_error
from xgboost import XGBRegressor

rng = np.random.default_rng(7)
hours = np.arange(500)
load = 50 + 8 * np.sin(2 * np.pi * hours / 24) + rng.normal(0, 1.5, 500).cumsum()
level = uniform_filter1d(load, size=5)

X = np.column_stack([load[:-1], level[:-1], hours[:-1] % 24])
next_hour = load[1:]

model = XGBRegressor(n_estimators=30, max_depth=3, n_jobs=1)
model.fit(X[:400], next_hour[:400])
print("1h-ahead MAE", mean_absolute_error(next_hour[400:], model.predict(X[400:])))
