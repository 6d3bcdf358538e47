import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(61)
graft = pd.DataFrame(rng.normal(size=(300, 4)), columns=["donor_age", "cit", "hla", "pra"])
graft["years"] = rng.exponential(8 * np.exp(-0.6 * graft.donor_age - 0.3 * graft.cit))
graft["failed"] = rng.binomial(1, 0.7, 300)

rest, test = train_test_split(graft, test_size=0.25, random_state=0)
train, valid = train_test_split(rest, test_size=0.3, random_state=0)

fits = [CoxPHFitter(penalizer=p).fit(train, "years", "failed") for p in (0.01, 1.0)]
best = max(fits, key=lambda f: f.score(valid))
print("penalizer", best.penalizer)
print("test C-index", best.score(test, scoring_method="concordance_index"))
