import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from scipy.special import expit
from sklearn.metrics import confusion_matrix, roc_curve
from statsmodels.stats.proportion import proportion_confint


def cohort(n, seed):
    r = np.random.default_rng(seed)
    d = pd.DataFrame(
        {
            "troponin": r.lognormal(2.5, 0.9, n),
            "age": r.normal(62, 12, n),
            "male": r.integers(0, 2, n),
        }
    )
    d["mi"] = r.binomial(1, expit(1.3 * np.log(d.troponin) - 4 + 0.03 * (d.age - 62)))
    return d


def wilson(k, n):
    lo, hi = proportion_confint(k, n, method="wilson")
    return f"{k / n:.2f} ({lo:.2f}-{hi:.2f})"


dev, ext = cohort(320, 1), cohort(200, 2)
for d in (dev, ext):
    d["log_trop"] = np.log(d.troponin)
    print(d.groupby("mi")[["troponin", "age"]].median())

model = smf.logit("mi ~ log_trop + age + male", dev).fit(disp=False)
print(np.exp(model.params))
ext["risk"] = model.predict(ext)
fpr, tpr, cuts = roc_curve(ext.mi, ext.risk)
cutoff = cuts[np.argmax(tpr - fpr)]
ext["flag"] = (ext.risk >= cutoff).astype(int)
tn, fp, fn, tp = confusion_matrix(ext.mi, ext.flag).ravel()
print("cut-off", round(cutoff, 3))
print("sensitivity", wilson(tp, tp + fn))
print("specificity", wilson(tn, tn + fp))
