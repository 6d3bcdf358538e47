import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.signal import savgol_filter

rng = np.random.default_rng(3)
stamp = pd.date_range("2024-03-01", periods=576, freq="5min")
cgm = pd.DataFrame({"glucose": 140 + rng.normal(0, 2.5, 576).cumsum()}, index=stamp)

cgm["smooth"] = savgol_filter(cgm["glucose"], 13, 2)
cgm["slope"] = cgm["smooth"].diff()
cgm["in_15min"] = cgm["glucose"].shift(-3)
cgm = cgm.dropna()

exog = sm.add_constant(cgm[["smooth", "slope"]])
res = sm.OLS(cgm["in_15min"].iloc[:400], exog.iloc[:400]).fit()
err = cgm["in_15min"].iloc[410:] - res.predict(exog.iloc[410:])
print(f"15-minute RMSE {np.sqrt((err**2).mean()):.2f} mg/dL")
