import numpy as np
from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline

X, y = make_classification(150, 60, n_informative=4, random_state=18)
pipe = Pipeline([("k", SelectKBest()), ("nb", GaussianNB())])
accs = []
for tr, te in StratifiedKFold(3, shuffle=True, random_state=18).split(X, y):
    gs = GridSearchCV(pipe, {"k__k": [4, 20]}, cv=2).fit(X[tr], y[tr])
    accs.append(gs.score(X[te], y[te]))
    print("chose", gs.best_params_)
print("accuracy", np.mean(accs))
