import numpy as np
import xgboost as xgb
from sklearn.datasets import make_friedman1

X, y = make_friedman1(450, noise=1.5, random_state=9)
parts = np.split(np.random.default_rng(9).permutation(450), [270, 360])
dfit, dwatch, dfinal = (xgb.DMatrix(X[ix], y[ix]) for ix in parts)

bst = xgb.train(
    {"max_depth": 3, "eta": 0.4, "nthread": 1},
    dfit,
    50,
    evals=[(dwatch, "test")],
    early_stopping_rounds=4,
    verbose_eval=False,
)
yhat = bst.predict(dfinal, iteration_range=(0, bst.best_iteration + 1))
print("RMSE", np.sqrt(np.mean((yhat - y[parts[2]]) ** 2)))
