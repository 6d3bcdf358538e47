import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sklearn.model_selection import train_test_split

LANDMARK = 90
rng = np.random.default_rng(57)
severity = rng.normal(size=220)
t = rng.exponential(700 * np.exp(-0.7 * severity))
outcomes = pd.DataFrame({"days": np.minimum(t, 1000), "died": (t < 1000).astype(int)})
labs = pd.DataFrame(
    {"patient": np.repeat(outcomes.index, 6), "day": np.tile(np.arange(6) * 30, 220)}
)
labs["bili"] = np.exp(0.5 * np.repeat(severity, 6) + rng.normal(0, 0.3, len(labs)))

summary = (
    labs[labs["day"] <= LANDMARK].groupby("patient")["bili"].agg(bili_mean="mean", bili_last="last")
)
at_risk = (
    outcomes[outcomes["days"] > LANDMARK].join(summary).assign(days=lambda d: d.days - LANDMARK)
)

train, test = train_test_split(at_risk, test_size=0.3, random_state=6)
cox = CoxPHFitter(penalizer=0.05).fit(train, "days", "died")
print("landmark C-index:", round(cox.score(test, scoring_method="concordance_index"), 3))
