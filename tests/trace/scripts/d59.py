import xgboost as xgb
from sklearn.datasets import make_classification
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

PARAMS = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.4, "nthread": 1}

X, y = make_classification(350, 12, flip_y=0.15, random_state=11)
xa, xb, ya, yb = train_test_split(X, y, test_size=0.3, random_state=11)
dtrain, dtest = xgb.DMatrix(xa, ya), xgb.DMatrix(xb, yb)

booster = xgb.train(
    PARAMS, dtrain, 60, evals=[(dtest, "eval")], early_stopping_rounds=5, verbose_eval=False
)
p = booster.predict(dtest, iteration_range=(0, booster.best_iteration + 1))
print("final logloss", log_loss(yb, p))
