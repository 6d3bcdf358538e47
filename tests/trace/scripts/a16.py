import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

rng = np.random.default_rng(12)
wide = pd.DataFrame({"subject": range(130), "age": rng.normal(66, 8, 130)})
pressure = rng.normal(18, 4, 130)
wide["iop_od"] = pressure + rng.normal(0, 1, 130)
wide["iop_os"] = pressure + rng.normal(0, 1, 130)
wide["glaucoma"] = (pressure + rng.normal(0, 4, 130) > 20).astype(int)
eyes = wide.melt(id_vars=["subject", "age", "glaucoma"], var_name="eye", value_name="iop")

X, y = sm.add_constant(eyes[["age", "iop"]]), eyes["glaucoma"]
cv = StratifiedKFold(4, shuffle=True, random_state=0)
aucs = []
for i, j in cv.split(X, y):
    logit = sm.Logit(y.iloc[i], X.iloc[i]).fit(disp=0)
    aucs.append(roc_auc_score(y.iloc[j], logit.predict(X.iloc[j])))
print("mean AUC", np.mean(aucs).round(3))
