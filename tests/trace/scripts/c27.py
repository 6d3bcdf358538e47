import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV, calibration_curve
from sklearn.datasets import load_breast_cancer
from sklearn.inspection import permutation_importance
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

bc = load_breast_cancer(as_frame=True)
df = bc.frame.iloc[:, list(range(10)) + [-1]].copy()
df.columns = [c.removeprefix("mean ").replace(" ", "_") for c in df.columns]
tidy = df.melt(id_vars="target")
print(tidy.pivot_table(index="variable", columns="target", values="value", aggfunc="median"))

y = df.pop("target")
X_train, X_test, y_train, y_test = train_test_split(df, y, stratify=y, random_state=21)


def redundant(frame, limit=0.9):
    corr = frame.corr().abs()
    upper = corr.where(np.triu(np.ones(corr.shape, dtype=bool), k=1))
    return [c for c in upper if (upper[c] > limit).any()]


gone = redundant(X_train)
print("dropping", gone)
for part in (X_train, X_test):
    part.drop(columns=gone, inplace=True)

svm = make_pipeline(StandardScaler(), LinearSVC())
clf = CalibratedClassifierCV(svm, method="sigmoid", cv=3, ensemble=False).fit(X_train, y_train)
p = clf.predict_proba(X_test)[:, 1]
print("AUC", roc_auc_score(y_test, p), "Brier", brier_score_loss(y_test, p))
print(np.round(calibration_curve(y_test, p, n_bins=4), 2))
pi = permutation_importance(clf, X_test, y_test, n_repeats=2, random_state=0)
print(pd.Series(pi.importances_mean, X_test.columns).sort_values(ascending=False).head(3))
