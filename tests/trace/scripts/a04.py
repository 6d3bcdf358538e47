import pandas as pd
import statsmodels.api as sm
from sklearn.datasets import load_breast_cancer
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

X, benign = load_breast_cancer(return_X_y=True, as_frame=True)
X = sm.add_constant(X[["mean area", "mean symmetry"]])
X_fit, X_new, y_fit, y_new = train_test_split(X, 1 - benign, test_size=0.4, random_state=20)
risk = sm.Probit(y_fit, X_fit).fit(disp=0).predict(X_new)


def net_benefit(pt):
    biopsy = risk >= pt
    tp, fp = (biopsy & (y_new == 1)).mean(), (biopsy & (y_new == 0)).mean()
    return tp - fp * pt / (1 - pt)


print("AUC:", round(roc_auc_score(y_new, risk), 3))
print(pd.Series({pt: net_benefit(pt) for pt in (0.05, 0.1, 0.2, 0.3)}, name="net benefit").round(3))
