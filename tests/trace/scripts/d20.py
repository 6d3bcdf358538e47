import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, precision_recall_curve
from sklearn.model_selection import cross_val_predict

X, sepsis = make_classification(400, 8, weights=[0.88], class_sep=0.8, random_state=33)
pipe = make_pipeline(SMOTE(random_state=33), LogisticRegression())
oof = cross_val_predict(pipe, X, sepsis, cv=4, method="predict_proba")[:, 1]

prec, rec, thr = precision_recall_curve(sepsis, oof)
curve = pd.DataFrame({"prec": prec[:-1], "rec": rec[:-1]}, index=thr)
operating_point = curve.eval("2 * prec * rec / (prec + rec)").idxmax()

print(classification_report(sepsis, (oof >= operating_point).astype(int), digits=3))
