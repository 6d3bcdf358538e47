import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.model_selection import cross_val_predict, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

rng = np.random.default_rng(88)
n = 700
loans = pd.DataFrame(
    {
        "income": rng.lognormal(10.6, 0.4, n),
        "debt": rng.lognormal(9.4, 0.6, n),
        "age": rng.integers(20, 70, n),
        "home": rng.choice(["rent", "own", "mortgage"], n),
    }
)
loans["default"] = rng.binomial(1, expit(4 * loans.debt / loans.income - 2.6))
loans["dti"] = loans.debt / loans.income
loans["band"] = pd.cut(loans.age, [0, 35, 50, 120], labels=["young", "mid", "senior"])
print(loans.groupby("band", observed=True)["default"].mean())
train, test = train_test_split(loans, test_size=0.3, stratify=loans["default"], random_state=0)

prep = make_column_transformer(
    (StandardScaler(), ["income", "dti", "age"]), (OneHotEncoder(), ["home"])
)
pipe = make_pipeline(prep, LogisticRegression())
oof = cross_val_predict(pipe, train, train["default"], cv=3, method="predict_proba")[:, 1]


def cost(y, flagged):
    return (4 * ((y == 1) & ~flagged).sum() + ((y == 0) & flagged).sum()) / len(y)


costs = pd.Series({t: cost(train["default"].values, oof >= t) for t in np.linspace(0.05, 0.6, 12)})
threshold = costs.idxmin()
pipe.fit(train, train["default"])
test = test.assign(flag=pipe.predict_proba(test)[:, 1] >= threshold)
print("threshold", threshold, "test cost", cost(test["default"], test.flag))
print(
    test.groupby("band", observed=True).apply(
        lambda g: pd.Series(
            {"n": len(g), "recall": recall_score(g["default"], g.flag), "flagged": g.flag.mean()}
        )
    )
)
