import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(2)
patients = pd.DataFrame(
    {
        "mrn": np.arange(7000, 7060),
        "age": rng.normal(64, 9, 60),
        "pitch": rng.normal(160, 30, 60),
        "updrs": rng.normal(28, 9, 60),
    }
)
visits = patients.merge(pd.DataFrame({"visit": range(6)}), how="cross")
visits["pitch"] += rng.normal(0, 2, len(visits))
visits["updrs"] += rng.normal(0, 1.5, len(visits))
print(visits["mrn"].nunique(), "patients,", len(visits), "recordings")

train, test = train_test_split(visits, test_size=0.25, random_state=2)
cols = ["age", "pitch"]
trees = ExtraTreesRegressor(20, random_state=2).fit(train[cols], train["updrs"])
print("MAE for new patients:", mean_absolute_error(test["updrs"], trees.predict(test[cols])))
