import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

rng = np.random.default_rng(11)
n_lesions = 140
malignant = rng.integers(0, 2, n_lesions)
feats = rng.lognormal(0, 0.5, (n_lesions, 24)) * rng.uniform(1, 300, 24)
feats[:, :4] *= 1 + 0.5 * malignant[:, None]

mu = feats.mean(axis=0)
sd = feats.std(axis=0)
Z = (feats - mu) / sd

order = rng.permutation(n_lesions)
a, b = order[:100], order[100:]
svm = SVC(C=2.0).fit(Z[a], malignant[a])
print("AUC", round(roc_auc_score(malignant[b], svm.decision_function(Z[b])), 3))
