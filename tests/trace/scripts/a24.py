import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import f1_score

gen = np.random.default_rng(14)
ed = pd.DataFrame(
    {
        "lactate": gen.gamma(3, 0.6, 500),
        "hr": gen.normal(92, 15, 500),
        "temp": gen.normal(37.4, 0.8, 500),
    }
)
ed["sepsis"] = (ed.lactate + 0.03 * ed.hr + gen.normal(0, 1.2, 500) > 6.6).astype(int)

cases = ed.query("sepsis == 1")
controls = ed.query("sepsis == 0")
cases = cases.sample(len(controls), replace=True, random_state=0)
ed = pd.concat([controls, cases]).sample(frac=1, random_state=0).reset_index(drop=True)

k = int(0.75 * len(ed))
train, test = ed[:k], ed[k:]
m = smf.logit("sepsis ~ lactate + hr + temp", train).fit(disp=False)
print("F1:", f1_score(test["sepsis"], m.predict(test) >= 0.5))
