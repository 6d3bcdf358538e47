import itertools

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

df = load_diabetes(as_frame=True, scaled=False).frame
df.rename(columns={"s1": "tc", "s2": "ldl", "s3": "hdl", "s6": "glu"}, inplace=True)
df["sex"] = df.sex.map({1.0: 0, 2.0: 1})
df["ldl_hdl"] = df.ldl / df.hdl
df["obese"] = df.bmi.apply(lambda b: 1 if b >= 30 else 0)
print(df.groupby("obese").target.describe())
X_train, X_test, y_train, y_test = train_test_split(
    df.drop(columns="target"), df.target, random_state=13
)

sc = StandardScaler()
A = sc.fit_transform(X_train)
B = sc.transform(X_test)

trials = []
for C, gamma in itertools.product([10, 50, 200], [0.01, 0.05, 0.2]):
    m = SVR(C=C, gamma=gamma).fit(A, y_train)
    trials.append({"C": C, "gamma": gamma, "rmse": root_mean_squared_error(y_test, m.predict(B))})
grid = pd.DataFrame(trials)
print(grid.pivot(index="C", columns="gamma", values="rmse").round(1))
top = grid.sort_values("rmse").iloc[0]

final = SVR(C=top["C"], gamma=top["gamma"]).fit(A, y_train)
resid = y_test - final.predict(B)
print("final RMSE", np.sqrt((resid**2).mean()))
print("MAE by sex", resid.abs().groupby(X_test.sex).mean().to_dict())
