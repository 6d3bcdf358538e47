import numpy as np
import pandas as pd
from scipy import stats
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

rng = np.random.default_rng(58)
n = 560
ins = pd.DataFrame(
    {
        "age": rng.integers(18, 65, n),
        "bmi": rng.normal(30, 5, n),
        "smoker": rng.choice(["no", "yes"], n, p=[0.8, 0.2]),
        "region": rng.choice(["ne", "nw", "se", "sw"], n),
    }
)
ins["charges"] = np.exp(7.5 + 0.03 * ins.age + 1.3 * (ins.smoker == "yes") + rng.normal(0, 0.3, n))
print(ins.pivot_table("charges", "region", "smoker", aggfunc="median").round())
print("Box-Cox lambda", stats.boxcox(ins.charges)[1])
ins["smoker"] = ins.smoker.eq("yes").astype(int)

y = ins.pop("charges")
X_rest, X_test, y_rest, y_test = train_test_split(ins, y, test_size=0.25, random_state=0)
X_fit, X_cal, y_fit, y_cal = train_test_split(X_rest, y_rest, test_size=0.3, random_state=0)
prep = ColumnTransformer(
    [("num", StandardScaler(), ["age", "bmi"]), ("cat", OneHotEncoder(), ["region"])],
    remainder="passthrough",
)
pipe = Pipeline([("prep", prep), ("reg", Ridge())])
search = RandomizedSearchCV(
    pipe, {"reg__alpha": stats.loguniform(0.01, 50)}, n_iter=3, cv=2, random_state=0
)
search.fit(X_fit, np.log(y_fit))
model = search.best_estimator_

margin = np.quantile(np.abs(np.log(y_cal) - model.predict(X_cal)), 0.9, method="higher")
out = X_test.assign(actual=y_test, centre=model.predict(X_test))
out["lo"], out["hi"] = np.exp(out.centre - margin), np.exp(out.centre + margin)
out["covered"] = out.apply(lambda r: r.lo <= r.actual <= r.hi, axis=1)
print("MAE", mean_absolute_error(out.actual, np.exp(out.centre)))
print("coverage", out.covered.mean(), out.groupby("smoker").covered.mean().to_dict())
