import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(8)
n = 600
adm = pd.DataFrame(
    {"ward": rng.integers(0, 70, n), "age": rng.normal(68, 11, n), "los": rng.gamma(2, 2.5, n)}
)
lp = -1.2 + 0.03 * (adm.age - 68) + 0.08 * adm.los
adm["readmit"] = rng.binomial(1, 1 / (1 + np.exp(-lp)))

adm["log_los"] = np.log1p(adm["los"])
adm["ward_rate"] = adm.groupby("ward")["readmit"].transform("mean")

dev, val = train_test_split(adm, test_size=0.3, stratify=adm.readmit, random_state=0)
fit = smf.logit("readmit ~ age + log_los + ward_rate", data=dev).fit(disp=0)
print(np.exp(fit.params).round(2))
print(f"AUC {roc_auc_score(val.readmit, fit.predict(val)):.3f}")
