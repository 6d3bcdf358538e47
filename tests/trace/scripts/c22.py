import numpy as np
import pandas as pd
import statsmodels.api as sm

rng = np.random.default_rng(15)
n = 240
births = pd.DataFrame(
    {
        "mother_age": rng.integers(17, 43, n),
        "weight_lb": rng.normal(135, 22, n).round(),
        "smoke": rng.choice(["y", "n", "N", "Y "], n),
    }
)
births["smoke"] = births.smoke.str.strip().str.lower().map({"y": 1, "n": 0})
births["bwt"] = 2300 + 6 * births.weight_lb - 280 * births.smoke + rng.normal(0, 330, n)
births["weight_kg"] = births.pop("weight_lb") * 0.4536
births.query("mother_age >= 18", inplace=True)
births.reset_index(drop=True, inplace=True)

table1 = {}
for label, g in births.groupby("smoke"):
    table1[label] = {
        c: f"{g[c].mean():.1f} ({g[c].std():.1f})" for c in ["mother_age", "weight_kg", "bwt"]
    }
print(pd.DataFrame(table1))

X = sm.add_constant(births[["mother_age", "weight_kg", "smoke"]]).to_numpy()
y = births.bwt.to_numpy()
draws = []
for _ in range(40):
    bag = rng.integers(0, len(y), len(y))
    oob = np.setdiff1d(np.arange(len(y)), bag)
    fit = sm.OLS(y[bag], X[bag]).fit()
    err = y[oob] - fit.predict(X[oob])
    draws.append({"rmse": np.sqrt(np.mean(err**2)), "bias": err.mean(), "smoke": fit.params[3]})
print(pd.DataFrame(draws).quantile([0.025, 0.5, 0.975]).round(1))
print("coefficients for the paper", sm.OLS(y, X).fit().params.round(1))
