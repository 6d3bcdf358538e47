import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import mean_absolute_error

rng = np.random.default_rng(7)
days = pd.date_range("2022-01-01", periods=400)
daily = pd.DataFrame({"attend": rng.poisson(180 + 25 * np.sin(np.arange(400) / 30))}, index=days)

daily["tomorrow"] = daily["attend"].shift(-1)
daily["level"] = daily["attend"].rolling(7, center=True).mean()
daily["monday"] = (daily.index.dayofweek == 0).astype(int)
daily = daily.dropna()

past, recent = daily.loc[:"2022-10-31"], daily.loc["2022-11-01":]
ols = smf.ols("tomorrow ~ attend + level + monday", past).fit()
print("next-day MAE:", mean_absolute_error(recent["tomorrow"], ols.predict(recent)))
