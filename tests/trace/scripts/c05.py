import tempfile

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.neighbors import KNeighborsClassifier


class Cleaner(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        self.median_ = X.median()
        self.mean_ = X.mean()
        self.sd_ = X.std()
        return self

    def transform(self, X):
        return (X.fillna(self.median_) - self.mean_) / self.sd_


rng = np.random.default_rng(768)
n = 380
pima = pd.DataFrame(
    rng.normal([120, 32, 72, 150], [28, 6, 11, 40], (n, 4)),
    columns=["Glucose", "BMI", "BP", "Insulin"],
)
pima["Outcome"] = rng.binomial(1, expit((pima.Glucose - 130) / 22 + (pima.BMI - 32) / 10))
for c, frac in {"Insulin": 0.4, "BP": 0.05, "BMI": 0.03}.items():
    pima.loc[rng.random(n) < frac, c] = 0
with tempfile.TemporaryDirectory() as tmp:
    pima.to_csv(f"{tmp}/diabetes.csv", index=False)
    df = pd.read_csv(f"{tmp}/diabetes.csv")

print((df == 0).sum())
y = df.pop("Outcome")
X = df.replace(0, np.nan)
X = Cleaner().fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
search = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [5, 11, 21]}, cv=3, n_jobs=1)
search.fit(X_train, y_train)
print(search.best_params_)
print("test accuracy", search.score(X_test, y_test))
