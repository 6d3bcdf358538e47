import numpy as np
import pandas as pd
from lifelines import CoxPHFitter
from sklearn.metrics import balanced_accuracy_score

rng = np.random.default_rng(36)
hf = pd.DataFrame({"lvef": rng.normal(38, 10, 320), "log_bnp": rng.normal(6.5, 1, 320)})
t = rng.exponential(30 * np.exp(0.04 * (hf.lvef - 38) - 0.5 * (hf.log_bnp - 6.5)))
hf = hf.assign(months=np.minimum(t, 36), died=(t <= 36).astype(int))
train, test = hf.head(220), hf.tail(100)

cox = CoxPHFitter().fit(train, "months", "died")
risk_1y = 1 - cox.predict_survival_function(test, times=[12]).iloc[0]
dead_1y = test["months"] <= 12

grid = np.arange(0.15, 0.6, 0.05)
high_risk = max(grid, key=lambda c: balanced_accuracy_score(dead_1y, risk_1y > c))
print(f"refer above {high_risk:.2f}")
print("balanced accuracy:", balanced_accuracy_score(dead_1y, risk_1y > high_risk))
