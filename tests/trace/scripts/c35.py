import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.metrics import r2_score
from xgboost import XGBRegressor

rng = np.random.default_rng(48)
n = 420
df = pd.DataFrame(
    {
        "cement": rng.uniform(120, 520, n),
        "water": rng.uniform(130, 240, n),
        "days": rng.choice([3, 7, 28, 90], n),
        "slag": rng.uniform(0, 250, n),
    }
)
df["strength"] = 12 * df.cement / df.water + 6 * np.log(df.days) + rng.normal(0, 6, n)


def overview(frame):
    rows = []
    for c in frame:
        q1, q3 = frame[c].quantile([0.25, 0.75])
        rows.append(
            {"col": c, "mean": frame[c].mean(), "iqr": q3 - q1, "na": frame[c].isna().sum()}
        )
    return pd.DataFrame(rows)


print(overview(df))
df["wc"] = df.water / df.cement
df["days"] = df.days.apply(np.log)
inputs = ["cement", "water", "days", "slag", "wc"]

train = df.sample(frac=0.8, random_state=1).reset_index(drop=True)
test = df.sample(frac=0.2, random_state=2).reset_index(drop=True)
print(train.shape, test.shape)

ens = VotingRegressor(
    [
        ("rf", RandomForestRegressor(15, random_state=0)),
        ("xgb", XGBRegressor(n_estimators=20, max_depth=4, n_jobs=1)),
    ]
)
ens.fit(train[inputs], train.strength)
test["pred"] = ens.predict(test[inputs])
test["err"] = (test.pred - test.strength).abs()
print(test.nlargest(3, "err"))
print("test R2", r2_score(test.strength, test.pred))
