import tempfile

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

# %% load
rng = np.random.default_rng(1912)
n = 400
raw = pd.DataFrame({"PassengerId": np.arange(1, n + 1), "Pclass": rng.integers(1, 4, n)})
raw["Sex"] = rng.choice(["male", "female"], n)
raw["Age"] = rng.gamma(5, 6, n).round()
raw["SibSp"] = rng.poisson(0.5, n)
raw["Parch"] = rng.poisson(0.4, n)
raw["Fare"] = (rng.lognormal(4, 0.5, n) / raw.Pclass).round(2)
raw["Embarked"] = rng.choice(["S", "C", "Q", None], n, p=[0.6, 0.2, 0.15, 0.05])
raw["Survived"] = (2 * (raw.Sex == "female") - 0.6 * raw.Pclass + rng.logistic(size=n) > 0) * 1
raw.loc[rng.random(n) < 0.2, "Age"] = np.nan
with tempfile.TemporaryDirectory() as d:
    raw.to_csv(f"{d}/train.csv", index=False)
    df = pd.read_csv(f"{d}/train.csv")
# %% EDA
print(df.describe().T)
print(df.isna().mean().sort_values(ascending=False))
print(df.pivot_table(index="Sex", columns="Pclass", values="Survived"))
print("median age", df.Age.median(), "fare skew", df.Fare.skew())
# %% features
df.drop(columns="PassengerId", inplace=True)
df.fillna({"Embarked": "Unknown"}, inplace=True)
df["FamilySize"] = df.apply(lambda r: r.SibSp + r.Parch + 1, axis=1)
df["IsAlone"] = df.FamilySize.apply(lambda k: int(k == 1))
df["Fare"] = np.log1p(df["Fare"])
y = df.pop("Survived")
X_train, X_test, y_train, y_test = train_test_split(df, y, stratify=y, random_state=42)
# %% model
num = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
ct = ColumnTransformer(
    [
        ("num", num, ["Age", "Fare", "FamilySize"]),
        ("cat", OneHotEncoder(handle_unknown="ignore"), ["Sex", "Embarked", "Pclass"]),
    ],
    remainder="passthrough",
)
clf = Pipeline([("prep", ct), ("lr", LogisticRegression(max_iter=300))]).fit(X_train, y_train)
print("train", clf.score(X_train, y_train))
print("test", clf.score(X_test, y_test))
