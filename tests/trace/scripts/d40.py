import numpy as np
import statsmodels.api as sm
from imblearn.over_sampling import RandomOverSampler
from lifelines.datasets import load_rossi
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold


def get_data():
    rossi = load_rossi()
    sampler = RandomOverSampler(random_state=9)
    return sampler.fit_resample(rossi[["fin", "age", "prio", "wexp"]], rossi["arrest"])


def fold_aucs(X, y):
    X = sm.add_constant(X)
    for i, j in KFold(4, shuffle=True, random_state=9).split(X):
        fit = sm.Logit(y.iloc[i], X.iloc[i]).fit(disp=0)
        yield roc_auc_score(y.iloc[j], fit.predict(X.iloc[j]))


print("mean AUC", np.mean(list(fold_aucs(*get_data()))))
