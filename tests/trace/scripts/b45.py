import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

rng = np.random.default_rng(83)
n = 220
lung = pd.DataFrame(
    {
        "stage": rng.choice(["I", "II", "III"], n),
        "age": rng.integers(40, 88, n),
        "volume": rng.lognormal(3, 0.8, n),
    }
)
onset = rng.exponential(200 / np.sqrt(lung["volume"]))
lung["months"], lung["dead"] = np.minimum(onset, 60), (onset < 60).astype(int)

lung = lung.assign(
    stage=lambda d: d["stage"].map({"I": 1, "II": 2, "III": 3}),
    age=lambda d: np.digitize(d["age"], [55, 65, 75]),
    volume=lambda d: np.log1p(d["volume"]),
)
train = lung.sample(frac=0.7, random_state=1)
test = lung.drop(train.index)

cox = CoxPHFitter().fit(train, "months", "dead")
print("C-index", cox.score(test, scoring_method="concordance_index"))
