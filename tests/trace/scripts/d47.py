import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import mean_absolute_error

rng = np.random.default_rng(21)
n = 400
homes = pd.DataFrame(
    {
        "postcode": rng.integers(0, 70, n),
        "sqm": rng.uniform(35, 180, n),
        "age": rng.integers(0, 90, n),
    }
)
homes["price"] = 3 * homes.sqm - homes.age + 25 * (homes.postcode % 7) + rng.normal(0, 40, n)

# feature engineering
homes["area_level"] = homes.groupby("postcode")["price"].transform("mean")
FEATS = ["sqm", "age", "area_level"]

trn = homes.sample(frac=0.75, random_state=1)
val = homes.drop(trn.index)
bst = xgb.train({"max_depth": 3, "eta": 0.2, "nthread": 1}, xgb.DMatrix(trn[FEATS], trn.price), 25)
print(f"MAE: {mean_absolute_error(val.price, bst.predict(xgb.DMatrix(val[FEATS]))):.1f}k")
