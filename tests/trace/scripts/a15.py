import numpy as np
from sklearn.datasets import load_diabetes
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

cohort = load_diabetes(as_frame=True, scaled=False).frame
cohort["s4"] = cohort["s4"].mask(cohort["s4"] > 8)
cohort["s1"] = np.log(cohort["s1"])

pipe = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), Ridge())
search = GridSearchCV(pipe, {"ridge__alpha": [1, 50]}, cv=2)
outer = KFold(3, shuffle=True, random_state=0)
r2 = cross_val_score(search, cohort.drop(columns="target"), cohort["target"], cv=outer)
print("R2 by fold:", r2.round(3), "mean:", r2.mean().round(3))
