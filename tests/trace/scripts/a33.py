import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import recall_score, roc_curve

rng = np.random.default_rng(9)
pe = pd.DataFrame({"ddimer": rng.lognormal(6.3, 0.8, 520), "wells": rng.integers(0, 9, 520)})
pe["ctpa"] = (np.log(pe.ddimer) * 1.5 + 0.3 * pe.wells + rng.logistic(size=520) > 12).astype(int)
pe["arm"] = rng.choice(["derivation", "validation"], 520, p=[0.65, 0.35])
d, v = pe.query("arm == 'derivation'"), pe.query("arm == 'validation'")

rule = smf.logit("ctpa ~ np.log(ddimer) + wells", d).fit(disp=0)
fpr, tpr, thresholds = roc_curve(d["ctpa"], rule.predict(d))
best_cut = thresholds[(tpr - fpr).argmax()]

positive = (rule.predict(v) >= best_cut).astype(int)
print("sensitivity", recall_score(v["ctpa"], positive))
print("specificity", recall_score(v["ctpa"], positive, pos_label=0))
