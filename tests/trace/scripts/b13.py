import numpy as np
from scipy.stats import ttest_ind
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

rng = np.random.default_rng(23)
idh = rng.integers(0, 2, 110)
F = rng.normal(5, 2, (110, 90))
F[:, :4] += 1.4 * idh[:, None]

prob = np.empty(len(idh))
for tr, te in StratifiedKFold(5, shuffle=True, random_state=1).split(F, idh):
    Z = (F - F[tr].mean(0)) / F[tr].std(0)
    pvals = ttest_ind(Z[tr][idh[tr] == 1], Z[tr][idh[tr] == 0]).pvalue
    keep = np.argsort(pvals)[:6]
    lr = LogisticRegression().fit(Z[tr][:, keep], idh[tr])
    prob[te] = lr.predict_proba(Z[te][:, keep])[:, 1]
print("pooled AUC", roc_auc_score(idh, prob))
