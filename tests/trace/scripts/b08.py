import numpy as np
import statsmodels.api as sm
from sklearn.metrics import confusion_matrix, roc_curve

rng = np.random.default_rng(61)


def cohort(n):
    x = rng.normal(size=(n, 4))
    nodal = rng.random(n) < 1 / (1 + np.exp(0.5 - x @ [1.0, -0.7, 0.4, 0.0]))
    return sm.add_constant(x), nodal.astype(int)


X_primary, y_primary = cohort(160)
X_ext, y_ext = cohort(70)
nomogram = sm.Logit(y_primary, X_primary).fit(disp=0)
radscore = nomogram.predict(X_ext)

fpr, tpr, cuts = roc_curve(y_ext, radscore)
cutoff = cuts[np.argmax(tpr - fpr)]
tn, fp, fn, tp = confusion_matrix(y_ext, (radscore >= cutoff).astype(int)).ravel()
print(f"External cohort: sensitivity {tp / (tp + fn):.2f}, specificity {tn / (tn + fp):.2f}")
