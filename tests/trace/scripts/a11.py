import numpy as np
from lifelines import CoxPHFitter
from lifelines.datasets import load_gbsg2
from lifelines.utils import concordance_index

trial = load_gbsg2()[["time", "cens", "pnodes", "tsize", "progrec"]].sample(frac=1, random_state=8)
dev, ext = trial.iloc[:540], trial.iloc[540:]
model = CoxPHFitter().fit(dev, "time", "cens")
ext = ext.assign(lp=model.predict_log_partial_hazard(ext))


def harrell(d):
    return concordance_index(d["time"], -d["lp"], d["cens"])


boot = [harrell(ext.sample(frac=1, replace=True, random_state=b)) for b in range(25)]
lo, hi = np.percentile(boot, [2.5, 97.5])
print(f"C = {harrell(ext):.3f} (95% CI {lo:.3f} to {hi:.3f})")
