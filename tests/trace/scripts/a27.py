import os
import tempfile

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(40)
raw = pd.DataFrame(rng.binomial(1, 0.35, (700, 4)), columns=["chf", "htn", "dm", "over75"])
raw["stroke"] = rng.binomial(1, 0.04 + 0.07 * raw.sum(axis=1))
raw.insert(0, "study_no", range(1, 701))
with tempfile.TemporaryDirectory() as tmp:
    raw.to_csv(os.path.join(tmp, "af.csv"), index=False)
    af = pd.read_csv(os.path.join(tmp, "af.csv"), index_col="study_no")

train, test = train_test_split(af, test_size=0.3, stratify=af["stroke"], random_state=3)
fit = smf.logit("stroke ~ chf + htn + dm + over75", train).fit(disp=0)
print("Brier score %.4f" % brier_score_loss(test["stroke"], fit.predict(test)))
