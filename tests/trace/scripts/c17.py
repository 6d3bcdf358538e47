import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold
from xgboost import XGBClassifier

SEED = 7
NFOLDS = 3
X, y = make_classification(450, 10, n_informative=4, flip_y=0.2, random_state=SEED)
train = pd.DataFrame(X, columns=[f"f{i:02d}" for i in range(10)])
train["claim"] = y
print(train.agg(["mean", "std"]).round(2))


def add_features(df):
    df = df.copy()
    df["f00_x_f01"] = df.f00 * df.f01
    df["n_pos"] = (df.filter(regex=r"^f\d\d$") > 0).sum(axis=1)
    return df


train = add_features(train)
features = [c for c in train if c != "claim"]
params = dict(
    n_estimators=40, max_depth=3, learning_rate=0.4, eval_metric="auc", n_jobs=1, max_bin=32
)
oof = np.zeros(len(train))
importances = []
skf = StratifiedKFold(NFOLDS, shuffle=True, random_state=SEED)
for fold, (ti, vi) in enumerate(skf.split(train, train.claim)):
    xt, yt = train.loc[ti, features], train.loc[ti, "claim"]
    xv, yv = train.loc[vi, features], train.loc[vi, "claim"]
    model = XGBClassifier(**params, early_stopping_rounds=5)
    model.fit(xt, yt, eval_set=[(xv, yv)], verbose=False)
    oof[vi] = model.predict_proba(xv)[:, 1]
    importances.append(pd.Series(model.feature_importances_, features))
    print(f"fold {fold}: {model.best_iteration} rounds")
print(pd.concat(importances, axis=1).mean(axis=1).nlargest(5))
print("CV AUC", roc_auc_score(train.claim, oof))
