from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

X, y = make_classification(260, 15, n_informative=6, random_state=27)
Xt, Xv, yt, yv = train_test_split(X, y, test_size=0.3, random_state=27)
zoo = {
    "LDA": LinearDiscriminantAnalysis(),
    "CART": DecisionTreeClassifier(max_depth=4, random_state=0),
    "XGB": XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1),
}

print("model  train   test")
for label, est in zoo.items():
    est.fit(Xt, yt)
    aucs = [roc_auc_score(t, est.predict_proba(d)[:, 1]) for d, t in ((Xt, yt), (Xv, yv))]
    print(f"{label:6s} {aucs[0]:.3f}  {aucs[1]:.3f}")
