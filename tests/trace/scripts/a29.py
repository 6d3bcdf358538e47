import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

rng = np.random.default_rng(88)
prot = pd.DataFrame(rng.normal(10, 2, (160, 30))).add_prefix("P")
responder = (prot["P4"] - prot["P9"] + rng.normal(0, 3, 160) > 0).astype(int)

oof = pd.Series(np.nan, index=prot.index)
for tr, te in StratifiedKFold(4, shuffle=True, random_state=1).split(prot, responder):
    seen = prot.iloc[tr]
    top = seen.corrwith(responder.iloc[tr]).abs().nlargest(3).index
    z = sm.add_constant((prot[top] - seen[top].mean()) / seen[top].std())
    res = sm.Logit(responder.iloc[tr], z.iloc[tr]).fit(disp=0)
    oof.iloc[te] = res.predict(z.iloc[te]).to_numpy()

print("cross-validated AUC:", round(roc_auc_score(responder, oof), 3))
