import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.datasets import load_gbsg2
from sklearn.model_selection import train_test_split

GRADE = {"I": 1, "II": 2, "III": 3}

cohort = (
    load_gbsg2()
    .assign(
        grade=lambda d: d.tgrade.map(GRADE),
        t_stage=lambda d: pd.cut(d.tsize, [0, 20, 50, np.inf], labels=False),
        log_nodes=lambda d: np.log1p(d.pnodes),
        pr_positive=lambda d: (d.progrec >= 10).astype(int),
    )
    .loc[:, ["time", "cens", "grade", "t_stage", "log_nodes", "pr_positive"]]
)
dev, val = train_test_split(cohort, test_size=0.4, random_state=2)
cox = CoxPHFitter().fit(dev, "time", "cens")
print("C =", cox.score(val, scoring_method="concordance_index"))
