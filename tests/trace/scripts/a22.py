import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from lifelines.datasets import load_larynx
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(0)


def jitter(frame):
    out = frame.copy()
    out["age"] = out["age"] + rng.normal(0, 0.5, len(out))
    return out


larynx = load_larynx()
larynx = pd.concat([larynx, jitter(larynx), jitter(larynx)], ignore_index=True)
a, b = train_test_split(larynx, test_size=0.3, random_state=9)
model = CoxPHFitter(penalizer=0.01).fit(a, duration_col="time", event_col="death")
print(f"n = {len(larynx)}, concordance = {model.score(b, 'concordance_index'):.3f}")
