import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score

PORTS = pd.CategoricalDtype(["C", "Q", "S"])


def passengers(n, seed):
    r = np.random.default_rng(seed)
    t = pd.DataFrame(
        {
            "Fare": r.gamma(2, 15, n),
            "Family": r.integers(1, 6, n),
            "Port": r.choice(["C", "Q", "S"], n),
        }
    )
    t["Survived"] = (t.Fare / t.Family + r.normal(0, 8, n) > 14).astype(int)
    return t


train, test = passengers(300, 1), passengers(120, 2)
full = pd.concat([train, test], ignore_index=True).drop(columns="Survived")
full["FarePerHead"] = full.Fare / full.Family
full = pd.get_dummies(full.astype({"Port": PORTS}), dtype=float)

clf = LogisticRegression(max_iter=400).fit(full.iloc[: len(train)], train.Survived)
print("acc", accuracy_score(test.Survived, clf.predict(full.iloc[len(train) :])))
