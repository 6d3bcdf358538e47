import os
import tempfile

import joblib
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score, train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

wine = load_wine(as_frame=True).frame
wine.rename(columns={"od280/od315_of_diluted_wines": "od_ratio"}, inplace=True)
print(wine.groupby("target").mean().T.round(1))
z = np.abs(stats.zscore(wine.drop(columns="target")))
print("rows with |z| > 3:", int((z > 3).any(axis=1).sum()))
wine["phenol_ratio"] = wine.apply(lambda r: r.flavanoids / r.total_phenols, axis=1)
X, y = wine.drop(columns="target"), wine.target
X_tr, X_te, y_tr, y_te = train_test_split(X, y, test_size=0.3, stratify=y, random_state=2)

candidates = {"lda": LinearDiscriminantAnalysis(), "knn": KNeighborsClassifier(7), "svm": SVC()}
table = []
for name, est in candidates.items():
    s = cross_val_score(make_pipeline(StandardScaler(), est), X_tr, y_tr, cv=3)
    table.append([name, s.mean(), s.std()])
table = pd.DataFrame(table, columns=["name", "mean", "sd"])
table.sort_values("mean", ascending=False, inplace=True)
best_name = table.iloc[0]["name"]

best = make_pipeline(StandardScaler(), candidates[best_name]).fit(X_tr, y_tr)
hits = int((best.predict(X_te) == y_te).sum())
print(best_name, "accuracy", hits / len(y_te), stats.binomtest(hits, len(y_te)).proportion_ci())

best.fit(X, y)
with tempfile.TemporaryDirectory() as out:
    joblib.dump(best, os.path.join(out, "model.joblib"))
