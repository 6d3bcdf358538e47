import os
import tempfile

import numpy as np
import pandas as pd
from lifelines import CoxPHFitter

rng = np.random.default_rng(77)


def export(path):
    records = []
    for mrn in range(500, 590):
        hba1c, frailty = rng.normal(8, 1.3), rng.normal(0, 0.7)
        for side in "LR":
            iop = rng.normal(16 + 2 * frailty, 2)
            t = rng.exponential(40 * np.exp(-0.4 * (hba1c - 8) - frailty))
            records.append((mrn, side, hba1c, iop, min(t, 60), int(t < 60)))
    names = ["mrn", "eye", "hba1c", "iop", "months", "vision_loss"]
    pd.DataFrame(records, columns=names).to_csv(path, index=False)


with tempfile.TemporaryDirectory() as tmp:
    export(os.path.join(tmp, "retina.csv"))
    eyes = pd.read_csv(os.path.join(tmp, "retina.csv"))

in_dev = rng.random(len(eyes)) < 0.7
table = eyes.drop(columns=["mrn", "eye"])
cox = CoxPHFitter().fit(table[in_dev], "months", "vision_loss")
print("C-index:", cox.score(table[~in_dev], scoring_method="concordance_index"))
