import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

rng = np.random.default_rng(56)
grade = rng.integers(0, 2, 90)
wavelet = rng.normal(size=(90, 20)) + 0.2 * grade[:, None]

Cs, gammas = [0.1, 1, 10], [0.01, 0.1]
table = np.empty((len(Cs), len(gammas)))
for i, C in enumerate(Cs):
    for j, gamma in enumerate(gammas):
        table[i, j] = cross_val_score(
            SVC(C=C, gamma=gamma), wavelet, grade, cv=3, scoring="roc_auc"
        ).mean()

i, j = np.unravel_index(table.argmax(), table.shape)
print(f"SVM (C={Cs[i]}, gamma={gammas[j]}) predicts grade with AUC {table[i, j]:.3f}")
