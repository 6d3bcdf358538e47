import numpy as np
import pandas as pd
import statsmodels.api as sm

rng = np.random.default_rng(19)
hours = pd.date_range("2023-03-01", periods=400, freq="h")
level = 3 + rng.normal(0, 0.05, 400).cumsum()
river = pd.DataFrame({"gauge": level, "sensor": level + rng.normal(0, 0.02, 400)}, index=hours)
river.loc[hours[:-1][rng.random(399) < 0.35], "sensor"] = np.nan

river["sensor"] = river["sensor"].bfill()
river["sensor_prev"] = river["sensor"].shift(1)
river = river.dropna()

exog = sm.add_constant(river[["sensor_prev"]])
fit = sm.OLS(river.gauge.iloc[:300], exog.iloc[:300]).fit()
miss = river.gauge.iloc[300:] - fit.predict(exog.iloc[300:])
print(f"1h forecast RMSE: {(miss**2).mean() ** 0.5:.4f} m")
