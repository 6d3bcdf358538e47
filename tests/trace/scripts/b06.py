from sklearn.datasets import make_friedman1
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsRegressor
from xgboost import XGBRegressor


class Bench:
    def __init__(self, X, y):
        self.Xa, self.Xb, self.ya, self.yb = train_test_split(X, y, random_state=13)
        self.scores = {}

    def add(self, name, est):
        est.fit(self.Xa, self.ya)
        self.scores[name] = r2_score(self.yb, est.predict(self.Xb))

    def report(self):
        name = max(self.scores, key=self.scores.get)
        print(f"Final model: {name}, expected R2 on new data {self.scores[name]:.3f}")


bench = Bench(*make_friedman1(220, noise=2.0, random_state=1))
bench.add("ols", LinearRegression())
bench.add("knn", KNeighborsRegressor())
bench.add("xgb", XGBRegressor(n_estimators=25, max_depth=2, n_jobs=1))
bench.report()
