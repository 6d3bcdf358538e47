import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = make_classification(500, 10, n_informative=4, weights=[0.82], flip_y=0.06, random_state=23)
train = pd.DataFrame(X).add_prefix("feat_")
train["n_neg"] = train.lt(0).sum(axis=1)
features = train.columns.tolist()
train["correct"] = y
print(train.correct.mean(), train.shape)


def make_models():
    return [
        make_pipeline(StandardScaler(), LogisticRegression()),
        ExtraTreesClassifier(12, min_samples_leaf=3, random_state=0),
    ]


train["oof"] = 0.0
for a, b in StratifiedKFold(3, shuffle=True, random_state=0).split(train, y):
    for m in make_models():
        m.fit(train.loc[a, features], y[a])
        train.loc[b, "oof"] += m.predict_proba(train.loc[b, features])[:, 1] / 2

sweep = {}
for t in np.arange(0.15, 0.7, 0.04):
    sweep[round(t, 2)] = f1_score(train.correct, (train.oof > t).astype(int))
best_t = max(sweep, key=sweep.get)
train["pred"] = train.oof.apply(lambda p: int(p > best_t))
print(pd.crosstab(train.correct, train.pred))
print(f"CV F1 = {f1_score(train.correct, train.pred):.4f} at {best_t}")
