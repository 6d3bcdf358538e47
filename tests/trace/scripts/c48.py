import tempfile
from pathlib import Path

import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.ensemble import StackingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, matthews_corrcoef
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier


class Experiment:
    def __init__(self, path, target):
        self.df = pd.read_csv(path)
        self.target = target
        self.results = {}

    def explore(self):
        print(self.df.describe().loc[["mean", "std"]].round(2))
        print(self.df[self.target].value_counts())
        return self

    def prepare(self):
        self.df.dropna(inplace=True)
        X, y = self.df.drop(columns=self.target), self.df[self.target]
        X, y = SMOTE(random_state=1).fit_resample(X, y)
        self.Xtr, self.Xte, self.ytr, self.yte = train_test_split(X, y, random_state=1)
        return self

    def evaluate(self):
        base = [
            ("knn", KNeighborsClassifier(3)),
            ("dt", DecisionTreeClassifier(max_depth=5, random_state=1)),
        ]
        stack = StackingClassifier(base, LogisticRegression(), cv=3).fit(self.Xtr, self.ytr)
        pred = stack.predict(self.Xte)
        self.results["f1"] = f1_score(self.yte, pred)
        self.results["mcc"] = matthews_corrcoef(self.yte, pred)
        return self.results


if __name__ == "__main__":
    a, b = make_classification(400, 7, weights=[0.88], flip_y=0.05, random_state=31)
    with tempfile.TemporaryDirectory() as tmp:
        path = Path(tmp) / "attrition.csv"
        pd.DataFrame(a).add_prefix("q").assign(left=b).to_csv(path, index=False)
        print(Experiment(path, "left").explore().prepare().evaluate())
