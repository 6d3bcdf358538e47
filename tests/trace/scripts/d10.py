import pickle

from sklearn.datasets import load_breast_cancer
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = load_breast_cancer(return_X_y=True)
model = make_pipeline(StandardScaler(), PCA(6), LogisticRegression())
model.fit(X, y)
blob = pickle.dumps(model)
print("artifact bytes:", len(blob))
print("AUC:", cross_val_score(model, X, y, cv=4, scoring="roc_auc").mean())
