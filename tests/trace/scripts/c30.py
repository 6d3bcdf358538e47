import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import expit
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(64)
n = 130
base = rng.normal(size=(n, 2))
clinic = pd.DataFrame({"patient": np.arange(n) + 5000, "age": rng.normal(66, 9, n).round(1)})
clinic["glaucoma"] = rng.binomial(1, expit(base[:, 0] - base[:, 1]))
for eye in ("OD", "OS"):
    clinic[f"iop_{eye}"] = 17 + 3 * base[:, 0] + rng.normal(0, 0.4, n)
    clinic[f"rnfl_{eye}"] = 90 + 10 * base[:, 1] + rng.normal(0, 1, n)
print(clinic[["iop_OD", "iop_OS", "rnfl_OD", "rnfl_OS"]].describe().round(1))

long = clinic.melt(id_vars=["patient", "age", "glaucoma"])
long[["measure", "eye"]] = long.variable.str.split("_", expand=True)
eyes = long.pivot(index=["patient", "eye", "age", "glaucoma"], columns="measure", values="value")
eyes.reset_index(inplace=True)
print(len(eyes), "eyes")

prep = ColumnTransformer([("num", StandardScaler(), ["age", "iop", "rnfl"])])
model = Pipeline([("prep", prep), ("knn", KNeighborsClassifier(3, weights="distance"))])
folds = StratifiedKFold(4, shuffle=True, random_state=0)
res = cross_validate(model, eyes, eyes.glaucoma, cv=folds, scoring="roc_auc")
s = res["test_score"]
print("AUC", s.mean(), stats.t.interval(0.95, len(s) - 1, s.mean(), stats.sem(s)))
