import numpy as np
from scipy import stats
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

rs = np.random.RandomState(14)
expr = rs.normal(size=(70, 800))
tumour = np.repeat([0, 1], 35)
expr[tumour == 1, :4] += 0.6

pvals = stats.ttest_ind(expr[tumour == 1], expr[tumour == 0], equal_var=False).pvalue
signature = np.argsort(pvals)[:15]

folds = StratifiedKFold(5, shuffle=True, random_state=0)
auc = cross_val_score(SVC(kernel="linear"), expr[:, signature], tumour, cv=folds, scoring="roc_auc")
print(f"15-gene signature AUC {auc.mean():.2f} +/- {auc.std():.2f}")
