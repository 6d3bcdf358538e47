import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.signal import lfilter

rng = np.random.default_rng(19)
state = lfilter([1], [1, -0.9], rng.normal(size=300))
icu = pd.DataFrame(
    {"map": 75 - 3 * state + rng.normal(0, 2, 300), "lactate": 3 + 0.3 * state},
    index=pd.date_range("2023-03-01", periods=300, freq="h"),
)
icu.loc[rng.random(300) < 0.6, "lactate"] = np.nan

icu["lactate"] = icu["lactate"].bfill()
icu["map_next"] = icu["map"].shift(-1)
icu = icu.dropna()

early, late = icu.iloc[:210], icu.iloc[212:]
ols = sm.OLS(early["map_next"], sm.add_constant(early[["map", "lactate"]])).fit()
forecast = ols.predict(sm.add_constant(late[["map", "lactate"]]))
print("MAE (mmHg):", (forecast - late["map_next"]).abs().mean())
