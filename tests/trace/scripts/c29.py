import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = make_classification(180, 60, n_informative=4, flip_y=0.15, random_state=55)
radiomics = pd.DataFrame(
    X, columns=[f"{fam}_{i}" for fam in ("glcm", "shape", "wavelet") for i in range(20)]
)
radiomics["case"] = [f"case{i:03d}" for i in range(180)]
outcomes = pd.DataFrame(
    {"case": radiomics["case"], "response": np.where(y == 1, "pCR", "residual")}
)
df = outcomes.merge(radiomics, on="case").set_index("case")
y = df.pop("response").eq("pCR").astype(int)
X = df
print(X.T.groupby(lambda c: c.split("_")[0]).size())

ranker = ExtraTreesClassifier(30, n_jobs=2, random_state=0)
ranker.fit(X, y)
imp = pd.DataFrame({"feature": X.columns, "gain": ranker.feature_importances_})
imp.sort_values("gain", ascending=False, inplace=True)
print(imp.head(8))
to_drop = imp.feature.iloc[8:].tolist()
X.drop(columns=to_drop, inplace=True)

X_tr, X_va, y_tr, y_va = train_test_split(X, y, test_size=0.35, stratify=y, random_state=0)
clf = make_pipeline(StandardScaler(), LogisticRegression()).fit(X_tr, y_tr)
report = {}
for name, (a, b) in {"training": (X_tr, y_tr), "validation": (X_va, y_va)}.items():
    report[name] = round(roc_auc_score(b, clf.predict_proba(a)[:, 1]), 3)
print(report)
