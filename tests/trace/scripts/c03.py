import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(9)
dates = pd.date_range("2023-01-01", periods=260)
wards = pd.DataFrame({"date": dates})
for w, base in {"medical": 40, "surgical": 25}.items():
    wards[w] = rng.poisson(base + 6 * np.sin(np.arange(260) / 20) + 4 * (dates.dayofweek == 0))
df = wards.melt("date", var_name="ward", value_name="admissions")
print(df.pivot_table(index=df.date.dt.quarter, columns="ward", values="admissions"))
smooth = wards.medical.rolling(15, center=True).mean()
print("busiest fortnight around", wards.date[smooth.idxmax()].date())


def build(frame):
    frame = frame.sort_values(["date", "ward"]).reset_index(drop=True)
    g = frame.groupby("ward").admissions
    frame["lag1"] = g.shift(1)
    frame["ma7"] = g.transform(lambda s: s.shift(1).rolling(7).mean())
    frame["ewm"] = g.transform(lambda s: s.ewm(span=14).mean().shift(1))
    frame["monday"] = (frame.date.dt.dayofweek == 0).astype(int)
    return frame.dropna()


df = build(df)
cols = ["lag1", "ma7", "ewm", "monday"]
log = []
for start in pd.date_range("2023-06-01", periods=3, freq="MS"):
    hist = df[df.date < start]
    nxt = df[(df.date >= start) & (df.date < start + pd.offsets.MonthBegin())]
    m = make_pipeline(StandardScaler(), Ridge()).fit(hist[cols], hist.admissions)
    log.append(
        {
            "month": start.month,
            "ridge": mean_absolute_error(nxt.admissions, m.predict(nxt[cols])),
            "naive": mean_absolute_error(nxt.admissions, nxt.lag1),
        }
    )
print(pd.DataFrame(log).round(2))
