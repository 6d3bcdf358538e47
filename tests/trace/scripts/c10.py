import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.metrics import classification_report, confusion_matrix
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import resample

X, y = make_classification(600, 8, n_informative=4, weights=[0.92], random_state=14)
cc = pd.DataFrame(X, columns=[f"V{i}" for i in range(1, 9)])
cc["Amount"] = np.random.default_rng(14).lognormal(3, 1, 600).round(2)
cc["Class"] = y
with tempfile.TemporaryDirectory() as tmp:
    cc.to_csv(Path(tmp, "creditcard.csv"), index=False)
    cc = pd.read_csv(Path(tmp, "creditcard.csv"))
print(cc.groupby("Class").Amount.describe())
cc["Amount"] = cc.Amount.apply(lambda v: np.log(v + 1))


def prepare(frame):
    fraud = frame[frame.Class == 1]
    normal = frame[frame.Class == 0]
    more = resample(fraud, n_samples=len(normal), random_state=0)
    out = pd.concat([normal, more]).sample(frac=1, random_state=0)
    out.reset_index(drop=True, inplace=True)
    return out.drop(columns="Class"), out.Class


X, y = prepare(cc)
print(Counter(y))
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=0)
vote = VotingClassifier(
    [
        ("rf", RandomForestClassifier(15, random_state=0)),
        ("dt", DecisionTreeClassifier(random_state=0)),
        ("nb", GaussianNB()),
    ],
    voting="soft",
)
vote.fit(X_train, y_train)
pred = vote.predict(X_test)
print(confusion_matrix(y_test, pred))
print(classification_report(y_test, pred))
