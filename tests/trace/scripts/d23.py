from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

X, y = make_classification(350, 10, weights=[0.8], random_state=29)
Xa, Xb, ya, yb = train_test_split(X, y, stratify=y, random_state=29)
models = {
    "LDA": LinearDiscriminantAnalysis(),
    "Balanced RF": BalancedRandomForestClassifier(8, random_state=0),
    "XGBoost": XGBClassifier(n_estimators=12, n_jobs=1),
}
for name, est in models.items():
    est.fit(Xa, ya)
    print(f"{name:12s} AP {average_precision_score(yb, est.predict_proba(Xb)[:, 1]):.3f}")
