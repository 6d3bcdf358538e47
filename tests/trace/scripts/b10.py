import numpy as np
from scipy import stats
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

rng = np.random.default_rng(73)
variables = ["age", "bmi", "psa", "adc_mean"]
cancer = rng.binomial(1, 0.4, 220)
M = rng.normal([64, 27, 8, 950], [7, 4, 2, 140], (220, 4)) + np.outer(cancer, [2, 0, 1.5, -120])

print("Table 1")
for j, name in enumerate(variables):
    p = stats.ttest_ind(M[cancer == 1, j], M[cancer == 0, j], equal_var=False).pvalue
    print(f"{name:10s}{M[:, j].mean():8.1f} ({M[:, j].std():.1f})  p={p:.3f}")

M_tr, M_te, c_tr, c_te = train_test_split(M, cancer, test_size=0.3, random_state=0)
nb = GaussianNB().fit(M_tr, c_tr)
print("Brier", brier_score_loss(c_te, nb.predict_proba(M_te)[:, 1]))
