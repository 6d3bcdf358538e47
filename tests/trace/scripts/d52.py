from sklearn.datasets import make_classification
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier


class ChurnExperiment:
    def __init__(self, n_keep=8):
        self.n_keep = n_keep
        self.X, self.y = make_classification(240, 50, n_informative=5, random_state=6)

    def prepare(self):
        rfe = RFE(LogisticRegression(max_iter=300), n_features_to_select=self.n_keep, step=10)
        rfe.fit(self.X, self.y)
        self.X = self.X[:, rfe.support_]
        return self

    def run(self):
        X_tr, X_te, y_tr, y_te = train_test_split(self.X, self.y, stratify=self.y, random_state=6)
        clf = XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1).fit(X_tr, y_tr)
        return f1_score(y_te, clf.predict(X_te))


if __name__ == "__main__":
    print("F1", ChurnExperiment().prepare().run())
