import tempfile

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error

rng = np.random.default_rng(21)
days = pd.date_range("2022-01-01", periods=300)
sheet = pd.DataFrame({"date": days})
for store in ["north", "south"]:
    sheet[store] = 200 + rng.normal(0, 6, 300).cumsum() + 20 * (days.dayofweek > 4)
with tempfile.TemporaryDirectory() as tmp:
    sheet.to_csv(f"{tmp}/sales.csv", index=False)
    sheet = pd.read_csv(f"{tmp}/sales.csv", parse_dates=["date"])

df = sheet.melt(id_vars="date", var_name="store", value_name="sales")
df.sort_values(["store", "date"], inplace=True)
print(df.groupby("store").sales.describe())
df["weekend"] = df.date.apply(lambda d: int(d.dayofweek > 4))
by_store = df.groupby("store")["sales"]
for lag in (1, 7):
    df[f"lag_{lag}"] = by_store.shift(lag)
df["trend"] = by_store.transform(lambda s: s.rolling(7, center=True).mean())
df.dropna(inplace=True)

FEATS = ["weekend", "lag_1", "lag_7", "trend"]
past = df[df.date < "2022-08-15"]
recent = df[df.date >= "2022-08-15"].copy()
reg = Ridge().fit(past[FEATS], past.sales)
recent["forecast"] = reg.predict(recent[FEATS])
report = {s: mean_absolute_error(g.sales, g.forecast) for s, g in recent.groupby("store")}
print(report)
print("MAE", mean_absolute_error(recent.sales, recent.forecast))
