import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

rng = np.random.default_rng(44)
records = []
for patient_id in range(60):
    frailty, albumin, age = rng.gamma(2, 0.5), rng.normal(36, 5), rng.normal(58, 12)
    for _ in range(rng.integers(2, 6)):
        gap = rng.exponential(150 * np.exp(0.06 * (albumin - 36)) / frailty)
        records.append((patient_id, albumin + rng.normal(), age, min(gap, 365), int(gap < 365)))
episodes = pd.DataFrame(records, columns=["patient_id", "albumin", "age", "days", "infection"])

holdout = episodes.sample(frac=0.3, random_state=0)
build = episodes.loc[~episodes.index.isin(holdout.index)]

fitter = CoxPHFitter().fit(build.drop(columns="patient_id"), "days", "infection")
c = fitter.score(holdout.drop(columns="patient_id"), scoring_method="concordance_index")
print(f"holdout concordance {c:.3f}")
