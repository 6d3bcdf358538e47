import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error

rng = np.random.default_rng(10)
days = pd.date_range("2022-01-01", periods=365)
demand = pd.DataFrame({"mwh": 500 + rng.normal(0, 12, 365).cumsum()}, index=days)
frame = demand.assign(
    smooth=lambda t: t.mwh.rolling(7, center=True).mean(),
    weekend=lambda t: (t.index.day_of_week >= 5).astype(int),
    tomorrow=lambda t: t.mwh.shift(-1),
).dropna()

past, recent = frame.loc[:"2022-09-30"], frame.loc["2022-10-01":]
inputs = ["mwh", "smooth", "weekend"]
reg = Ridge().fit(past[inputs], past.tomorrow)
print("day-ahead MAE", mean_absolute_error(recent.tomorrow, reg.predict(recent[inputs])))
