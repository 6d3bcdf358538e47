import numpy as np
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(21)
texture = rng.normal(size=(80, 60))
pcr = np.array([0] * 48 + [1] * 32)
texture[pcr == 1, :2] += 0.7

significant = []
for j in range(texture.shape[1]):
    _, p = stats.mannwhitneyu(texture[pcr == 1, j], texture[pcr == 0, j])
    if p < 0.05:
        significant.append(j)
print(len(significant), "features retained")

model = make_pipeline(StandardScaler(), LogisticRegression())
aucs = cross_val_score(
    model, texture[:, significant], pcr, cv=StratifiedKFold(4), scoring="roc_auc"
)
print(f"Radiomic signature AUC {aucs.mean():.2f} +/- {aucs.std():.2f}")
