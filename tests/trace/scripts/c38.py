import os
import tempfile

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler

rng = np.random.default_rng(80)
n = 360
houses = pd.DataFrame({"Id": range(n), "Neighborhood": rng.choice(list("ABCDEF"), n)})
houses["GrLivArea"] = rng.normal(1500, 350, n)
houses["LotFrontage"] = rng.normal(70, 18, n)
houses["OverallQual"] = rng.integers(2, 10, n)
houses["YearBuilt"] = rng.integers(1920, 2010, n)
houses["SalePrice"] = np.exp(
    10.5
    + houses.GrLivArea / 2500
    + houses.OverallQual / 10
    + houses.LotFrontage / 400
    + rng.normal(0, 0.1, n)
)
houses.loc[rng.random(n) < 0.2, "LotFrontage"] = np.nan
with tempfile.TemporaryDirectory() as tmp:
    houses[:270].to_csv(os.path.join(tmp, "train.csv"), index=False)
    houses[270:].to_csv(os.path.join(tmp, "test.csv"), index=False)
    train = pd.read_csv(os.path.join(tmp, "train.csv"))
    test = pd.read_csv(os.path.join(tmp, "test.csv"))
print(train.shape, test.shape)
print(train.SalePrice.skew(), train.SalePrice.kurt())

ntrain = len(train)
y_train = np.log1p(train.SalePrice.values)
y_test = np.log1p(test.SalePrice.values)
all_data = pd.concat((train, test)).reset_index(drop=True)
all_data.drop(["Id", "SalePrice"], axis=1, inplace=True)
all_data["LotFrontage"] = all_data.groupby("Neighborhood")["LotFrontage"].transform(
    lambda s: s.fillna(s.median())
)
all_data["Age"] = 2010 - all_data.pop("YearBuilt")
for hood in "BCDEF":
    all_data["hood_" + hood] = (all_data.Neighborhood == hood).astype(int)
del all_data["Neighborhood"]
train, test = all_data[:ntrain], all_data[ntrain:]

ridge = make_pipeline(RobustScaler(), Ridge(alpha=3)).fit(train, y_train)
gbr = GradientBoostingRegressor(n_estimators=30, random_state=5).fit(train, y_train)
blend = 0.7 * ridge.predict(test) + 0.3 * gbr.predict(test)
print("RMSLE", np.sqrt(mean_squared_error(y_test, blend)))
