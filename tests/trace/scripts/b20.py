import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score, roc_curve
from sklearn.model_selection import cross_val_predict, train_test_split

X, y = make_classification(300, 9, weights=[0.7], flip_y=0.1, random_state=18)
X1, X2, y1, y2 = train_test_split(X, y, stratify=y, random_state=18)

lr = LogisticRegression()
p1 = cross_val_predict(lr, X1, y1, cv=4, method="predict_proba")[:, 1]
fpr, tpr, thr = roc_curve(y1, p1)
optimal = thr[np.argmax(tpr - fpr)]

p2 = lr.fit(X1, y1).predict_proba(X2)[:, 1]
call = (p2 >= optimal).astype(int)
print("AUC", roc_auc_score(y2, p2))
print("Se", recall_score(y2, call), "Sp", recall_score(y2, call, pos_label=0))
