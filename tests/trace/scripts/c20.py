import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from xgboost import XGBClassifier

X, y = make_classification(750, 12, n_informative=6, flip_y=0.05, random_state=41)
df = pd.DataFrame(X).add_prefix("x").assign(y=y)
df["part"] = np.random.default_rng(41).choice(
    ["train", "blend", "test"], len(df), p=[0.55, 0.2, 0.25]
)
print(df.groupby("part").y.agg(["size", "mean"]))
sets = {k: (g.filter(like="x"), g.y) for k, g in df.groupby("part")}


class Blender:
    def __init__(self, members):
        self.members = members

    def stack(self, X):
        return np.column_stack([m.predict_proba(X)[:, 1] for m in self.members.values()])

    def fit(self, train, blend):
        for m in self.members.values():
            m.fit(*train)
        P, target = self.stack(blend[0]), blend[1].to_numpy()
        opt = minimize(lambda w: np.mean((P @ softmax(w) - target) ** 2), np.zeros(P.shape[1]))
        self.w = softmax(opt.x)
        return self

    def predict(self, X):
        return self.stack(X) @ self.w


b = Blender(
    {
        "lr": LogisticRegression(),
        "knn": KNeighborsClassifier(9),
        "xgb": XGBClassifier(n_estimators=15, max_depth=3, n_jobs=1),
    }
)
b.fit(sets["train"], sets["blend"])
print(pd.Series(b.w, index=list(b.members)).round(3))
Xt, yt = sets["test"]
print("blend AUC", roc_auc_score(yt, b.predict(Xt)))
