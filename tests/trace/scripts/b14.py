import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import TimeSeriesSplit
from xgboost import XGBRegressor

rng = np.random.default_rng(52)
week = np.arange(260)
visits = 200 + 40 * np.cos(2 * np.pi * week / 52) + rng.normal(0, 8, 260)

W = sliding_window_view(visits, 7)
history, upcoming = W[:, :-1], W[:, -1]
X = np.column_stack([history, history.mean(axis=1), np.gradient(history, axis=1)[:, -1]])

mape = []
for past, ahead in TimeSeriesSplit(3).split(X):
    m = XGBRegressor(n_estimators=15, max_depth=2, n_jobs=1).fit(X[past], upcoming[past])
    mape.append(np.mean(np.abs(m.predict(X[ahead]) / upcoming[ahead] - 1)))
print(f"MAPE {100 * np.mean(mape):.1f}%")
