import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, train_test_split
from sklearn.tree import DecisionTreeRegressor


class Wrapper:
    def __init__(self, cls, **params):
        self.est = cls(**params)

    def train(self, x, y):
        self.est.fit(x, y)

    def predict(self, x):
        return self.est.predict(x)


def get_oof(w, x_train, y_train, x_test, k=3):
    oof_train = np.zeros(len(x_train))
    oof_test = np.empty((k, len(x_test)))
    for i, (a, b) in enumerate(KFold(k, shuffle=True, random_state=0).split(x_train)):
        w.train(x_train[a], y_train[a])
        oof_train[b] = w.predict(x_train[b])
        oof_test[i] = w.predict(x_test)
    return oof_train, oof_test.mean(axis=0)


X, y = load_diabetes(return_X_y=True, scaled=False)
x_train, x_test, y_train, y_test = train_test_split(X, y, random_state=10)
zoo = {
    "ridge": Wrapper(Ridge, alpha=1.0),
    "et": Wrapper(ExtraTreesRegressor, n_estimators=10, max_depth=5, random_state=0),
    "tree": Wrapper(DecisionTreeRegressor, max_depth=3, random_state=0),
}
L1_train, L1_test = {}, {}
for name, w in zoo.items():
    L1_train[name], L1_test[name] = get_oof(w, x_train, y_train, x_test)
L1_train, L1_test = pd.DataFrame(L1_train), pd.DataFrame(L1_test)
print(L1_train.corr().round(2))
meta = LinearRegression(positive=True).fit(L1_train, y_train)
print(dict(zip(zoo, meta.coef_.round(2), strict=True)))
print("stack R2", r2_score(y_test, meta.predict(L1_test)))
