import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(5)
genes = [f"g{i}" for i in range(25)]
tcga = pd.DataFrame(rng.normal(size=(120, 25)), columns=genes)
tcga["os_months"] = rng.exponential(30 * np.exp(-0.4 * tcga["g3"]))
tcga["dead"] = rng.binomial(1, 0.75, 120)

strength = {}
for g in genes:
    c = concordance_index(tcga["os_months"], tcga[g], tcga["dead"])
    strength[g] = abs(c - 0.5)
signature = sorted(strength, key=strength.get, reverse=True)[:4]

tr, te = train_test_split(tcga[signature + ["os_months", "dead"]], test_size=0.35, random_state=1)
cox = CoxPHFitter().fit(tr, "os_months", "dead")
risk = cox.predict_partial_hazard(te)
print(signature, round(concordance_index(te["os_months"], -risk, te["dead"]), 3))
