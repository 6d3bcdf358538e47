import tempfile

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit

rng = np.random.default_rng(17)
T = 500
air = pd.DataFrame({"time": pd.date_range("2024-03-01", periods=T, freq="h")})
air["pm25"] = 40 + rng.normal(0, 2, T).cumsum()
weather = pd.DataFrame({"time": air.time, "wind": rng.gamma(3, 1, T)})
air.loc[rng.choice(np.arange(5, T - 5), 130, replace=False), "pm25"] = np.nan
with tempfile.TemporaryDirectory() as tmp:
    air.to_csv(f"{tmp}/station.csv", index=False)
    air = pd.read_csv(f"{tmp}/station.csv", parse_dates=["time"])

df = air.merge(weather, on="time")
df.set_index("time", inplace=True)
print("missing", df.isna().mean().to_dict())
print("lag-1 autocorrelation", df.pm25.autocorr())
df["next_hour"] = df.pm25.shift(-1)
df["level"] = df.pm25.interpolate(method="linear")
df["change"] = df.level.diff()
df["hour_sin"] = np.sin(2 * np.pi * df.index.hour / 24)
df.drop(columns="pm25", inplace=True)
df.dropna(inplace=True)

X, y = df.drop(columns="next_hour"), df.next_hour
errors = []
for k, (a, b) in enumerate(TimeSeriesSplit(4, gap=1).split(X)):
    lm = LinearRegression().fit(X.iloc[a], y.iloc[a])
    errors.append({"fold": k, "rmse": root_mean_squared_error(y.iloc[b], lm.predict(X.iloc[b]))})
print(pd.DataFrame(errors))
print("mean RMSE", np.mean([e["rmse"] for e in errors]))
