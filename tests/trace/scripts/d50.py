from imblearn.over_sampling import ADASYN
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_validate
from sklearn.tree import DecisionTreeClassifier

tx, fraud = make_classification(400, 10, weights=[0.9], class_sep=0.7, random_state=2)
tx, fraud = ADASYN(random_state=2).fit_resample(tx, fraud)
out = cross_validate(DecisionTreeClassifier(random_state=2), tx, fraud, scoring=["recall", "f1"])
for key in ("test_recall", "test_f1"):
    print(key, out[key].mean().round(3))
