import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_curve
from sklearn.model_selection import cross_val_predict, train_test_split


def youden(truth, score):
    fpr, tpr, cuts = roc_curve(truth, score)
    return cuts[np.argmax(tpr - fpr)]


X, y = make_classification(450, 8, weights=[0.8], flip_y=0.06, random_state=37)
X0, X1, y0, y1 = train_test_split(X, y, stratify=y, random_state=37)
lr = LogisticRegression()
cut = youden(y0, cross_val_predict(lr, X0, y0, method="predict_proba")[:, 1])
flag = (lr.fit(X0, y0).predict_proba(X1)[:, 1] >= cut).astype(int)
print("sens", recall_score(y1, flag), "spec", recall_score(y1, flag, pos_label=0))
