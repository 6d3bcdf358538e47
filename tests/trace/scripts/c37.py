import numpy as np
import pandas as pd
import xgboost as xgb

rng = np.random.default_rng(52)
T = 620
load = pd.DataFrame({"ts": pd.date_range("2024-01-01", periods=T, freq="h")})
load["mw"] = 500 + 80 * np.sin(np.arange(T) * 2 * np.pi / 24) + rng.normal(0, 12, T)
temps = pd.DataFrame({"ts": load.ts[::6], "temp": rng.normal(5, 3, len(load.ts[::6]))})
load.loc[rng.random(T) < 0.03, "mw"] = np.nan

df = pd.merge_asof(load, temps, on="ts", direction="backward")
print(df.groupby(df.ts.dt.hour // 6).mw.mean())
df["target"] = df.mw.shift(-1)
df["mw"] = df.mw.ffill()
for k in (1, 2, 23):
    df[f"mw_{k}"] = df.mw.shift(k)
df["roll"] = df.mw.rolling(6).mean()
df["hour"] = df.ts.dt.hour
df.dropna(inplace=True)
df.set_index("ts", inplace=True)


def matrix(part):
    return xgb.DMatrix(part.drop(columns="target"), label=part.target)


dtrain, dvalid, dtest = matrix(df.iloc[:350]), matrix(df.iloc[352:450]), matrix(df.iloc[452:])
log = {}
bst = xgb.train(
    {"max_depth": 3, "eta": 0.3, "nthread": 1},
    dtrain,
    40,
    evals=[(dtrain, "train"), (dvalid, "valid")],
    early_stopping_rounds=4,
    evals_result=log,
    verbose_eval=False,
)
pred = bst.predict(dtest, iteration_range=(0, bst.best_iteration + 1))
print("rounds run", len(log["valid"]["rmse"]))
print("test MAPE", np.mean(np.abs(pred / dtest.get_label() - 1)))
