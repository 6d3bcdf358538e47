import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import learning_curve, train_test_split
from sklearn.pipeline import Pipeline

digits = load_digits()
X, y = digits.data[:600], digits.target[:600]
print(pd.Series(y).value_counts().sort_index().to_dict())
print("blank pixels", int((X.std(axis=0) == 0).sum()))
X = X / 16.0
X = X / np.linalg.norm(X, axis=1, keepdims=True)
view = PCA(2).fit(X)
print("2-D view explains", view.explained_variance_ratio_.sum())

X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=4)
pipe = Pipeline([("pca", PCA(15, random_state=0)), ("clf", RidgeClassifier(alpha=0.1))])
sizes, tr, va = learning_curve(pipe, X_train, y_train, cv=3, train_sizes=[0.3, 0.6, 1.0], n_jobs=1)
curve = pd.DataFrame({"n": sizes, "train": tr.mean(1), "cv": va.mean(1)})
for _, r in curve.iterrows():
    print(f"n={r.n:.0f} train={r.train:.3f} cv={r.cv:.3f} gap={r.train - r.cv:.3f}")

pipe.fit(X_train, y_train)
out = pd.DataFrame({"true": y_test, "pred": pipe.predict(X_test)})
out["ok"] = out["true"] == out["pred"]
print("hardest digits", out.groupby("true").ok.mean().nsmallest(3).to_dict())
print("test accuracy", out.ok.mean())
