import numpy as np
import pandas as pd
from joblib import parallel_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


class Winsorizer(TransformerMixin, BaseEstimator):
    def __init__(self, q=0.02):
        self.q = q

    def fit(self, X, y=None):
        self.lo_, self.hi_ = np.quantile(X, [self.q, 1 - self.q], axis=0)
        return self

    def transform(self, X):
        return np.clip(np.asarray(X), self.lo_, self.hi_)


class TopCorr(TransformerMixin, BaseEstimator):
    def __init__(self, k=6):
        self.k = k

    def fit(self, X, y):
        r = [abs(np.corrcoef(X[:, j], y)[0, 1]) for j in range(X.shape[1])]
        self.keep_ = np.argsort(r)[-self.k :]
        return self

    def transform(self, X):
        return X[:, self.keep_]


df = load_breast_cancer(as_frame=True).frame
df.rename(columns=lambda c: c.replace(" ", "_"), inplace=True)
print(df.corr()["target"].abs().sort_values().tail(8))
X, y = df.drop(columns="target"), df.target
pipe = make_pipeline(Winsorizer(), TopCorr(), StandardScaler(), LogisticRegression())
with parallel_config(backend="threading"):
    res = cross_validate(
        pipe, X, y, cv=4, scoring=["roc_auc", "accuracy"], return_train_score=True, n_jobs=2
    )
print(pd.DataFrame(res).filter(regex="train|test").agg(["mean", "std"]).T)
