import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.metrics import mean_squared_error
from xgboost import XGBRegressor


def build(depth):
    return XGBRegressor(n_estimators=15, max_depth=depth, n_jobs=1)


def run():
    X, y = make_friedman1(360, n_features=6, noise=1.0, random_state=40)
    a, b, c = np.split(np.random.default_rng(40).permutation(360), [220, 290])
    depths = [1, 2, 4]
    losses = [mean_squared_error(y[b], build(d).fit(X[a], y[a]).predict(X[b])) for d in depths]
    depth = depths[int(np.argmin(losses))]
    both = np.r_[a, b]
    final = build(depth).fit(X[both], y[both])
    print("depth", depth, "test MSE", mean_squared_error(y[c], final.predict(X[c])))


if __name__ == "__main__":
    run()
