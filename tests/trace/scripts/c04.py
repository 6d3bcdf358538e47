import numpy as np
import pandas as pd
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold

rng = np.random.default_rng(77)
n = 600
cars = pd.DataFrame(
    {
        "make": rng.integers(0, 25, n),
        "km": rng.gamma(4, 20000, n),
        "year": rng.integers(2005, 2023, n),
    }
)
premium = rng.normal(0, 0.3, 25)
cars["price"] = np.exp(
    9.5 + premium[cars.make] - cars.km / 3e5 + 0.05 * (cars.year - 2014) + rng.normal(0, 0.15, n)
)
print(cars.groupby("make").price.agg(["mean", "count"]).nlargest(5, "mean"))
cars["y"] = np.log(cars.price)
cars["age"] = 2024 - cars.year
cars["km"] /= 1000
cars["kfold"] = -1
for f, (_, idx) in enumerate(KFold(4, shuffle=True, random_state=1).split(cars)):
    cars.loc[idx, "kfold"] = f


def encode(a, b, col, m=5):
    prior = a.y.mean()
    agg = a.groupby(col).y.agg(["sum", "count"])
    lookup = ((agg["sum"] + m * prior) / (agg["count"] + m)).to_dict()
    for part in (a, b):
        part[col + "_te"] = part[col].apply(lambda k: lookup.get(k, prior))


def run(fold):
    a = cars[cars.kfold != fold].reset_index(drop=True)
    b = cars[cars.kfold == fold].reset_index(drop=True)
    encode(a, b, "make")
    use = ["make_te", "km", "age"]
    reg = Ridge().fit(a[use], a.y)
    return root_mean_squared_error(b.y, reg.predict(b[use]))


scores = [run(f) for f in range(4)]
print("RMSE", np.mean(scores), "+/-", stats.sem(scores))
