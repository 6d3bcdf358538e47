from collections import defaultdict

import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline as ImbPipeline
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, recall_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.preprocessing import StandardScaler

X, y = make_classification(300, 8, n_informative=4, weights=[0.85], random_state=19)
df = pd.DataFrame(X, columns=["glu", "bmi", "sbp", "dbp", "ldl", "hdl", "crp", "egfr"])
df["stroke"] = y
print(df.groupby("stroke").agg(["mean", "std"]).T.round(2))
for c in ["glu", "bmi", "sbp"]:
    print(c, "Shapiro p", round(stats.shapiro(df[c]).pvalue, 3))

X, y = df.drop(columns="stroke").values, df.stroke.values
pipe = ImbPipeline(
    [("sc", StandardScaler()), ("sm", SMOTE(random_state=0)), ("lr", LogisticRegression())]
)
history = defaultdict(list)
for tr, te in StratifiedKFold(3, shuffle=True, random_state=0).split(X, y):
    gs = GridSearchCV(pipe, {"lr__C": [0.05, 1]}, cv=2, scoring="average_precision", n_jobs=1)
    gs.fit(X[tr], y[tr])
    p = gs.predict_proba(X[te])[:, 1]
    history["C"].append(gs.best_params_["lr__C"])
    history["ap"].append(average_precision_score(y[te], p))
    history["recall"].append(recall_score(y[te], p > 0.5))
summary = pd.DataFrame(history)
print(summary)
print("AP", summary.ap.mean(), "range", summary.ap.min(), summary.ap.max())
