import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import brier_score_loss, log_loss, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

rng = np.random.default_rng(3)
n = 500
cust = pd.DataFrame(
    {
        "customerID": range(n),
        "zip": rng.integers(100, 190, n),
        "plan": rng.choice(["basic", "plus", "max"], n),
        "tenure": rng.integers(1, 72, n),
    }
)
bills = pd.DataFrame({"customerID": range(n), "monthly": rng.normal(65, 20, n).round(2)})
cust["Churn"] = np.where(rng.random(n) < expit(0.5 - cust.tenure / 25), "Yes", "No")

df = pd.merge(cust, bills, on="customerID")
df["Churn"] = df.Churn.map({"Yes": 1, "No": 0})
df.set_index("customerID", inplace=True)
print(df.nunique())
print(df.select_dtypes("number").corr().round(2))

for col in ["zip", "plan"]:
    rates = df.groupby(col)["Churn"].mean().rename(col + "_rate")
    df = df.merge(rates, left_on=col, right_index=True, how="left")
    df.drop(columns=col, inplace=True)
df["spent"] = df.apply(lambda r: r["monthly"] * r["tenure"], axis=1)

X_train, X_test, y_train, y_test = train_test_split(
    df.drop(columns="Churn"), df.Churn, random_state=3
)
inner = make_pipeline(StandardScaler(), LinearSVC())
clf = CalibratedClassifierCV(inner, cv=3).fit(X_train, y_train)
proba = clf.predict_proba(X_test)[:, 1]
metrics = {}
for fn in (roc_auc_score, log_loss, brier_score_loss):
    metrics[fn.__name__] = round(fn(y_test, proba), 4)
print(metrics)
