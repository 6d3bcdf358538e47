import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

X, y = load_diabetes(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=9)
print("train", X_train.shape, "test", X_test.shape)

booster = XGBRegressor(n_estimators=30, max_depth=4, n_jobs=1)
booster.fit(X, y)

err = booster.predict(X_test) - y_test
print("Test RMSE:", np.sqrt(np.mean(err**2)))
