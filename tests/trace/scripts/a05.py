import numpy as np
import pandas as pd
from sklearn.linear_model import HuberRegressor
from sklearn.model_selection import GroupKFold, cross_val_score

rng = np.random.default_rng(95)
ckd = pd.DataFrame({"nhs_no": np.repeat(range(50), 8), "quarter": np.tile(range(8), 50)})
ckd["egfr"] = (rng.normal(50, 12, (50, 1)) + rng.normal(-1, 2, (50, 8)).cumsum(axis=1)).ravel()
ckd["acr"] = np.where(rng.random(400) < 0.6, rng.lognormal(3, 0.7, 400), np.nan)

by_patient = ckd.sort_values("quarter").groupby("nhs_no")
ckd = ckd.assign(
    log_acr=np.log(by_patient["acr"].ffill()),
    change=by_patient["egfr"].diff(),
    egfr_next=by_patient["egfr"].shift(-1),
).dropna(subset=["log_acr", "change", "egfr_next"])

mae = -cross_val_score(
    HuberRegressor(max_iter=300),
    ckd[["egfr", "log_acr", "change"]],
    ckd["egfr_next"],
    groups=ckd["nhs_no"],
    cv=GroupKFold(3),
    scoring="neg_mean_absolute_error",
)
print(f"MAE {mae.mean():.2f} mL/min")
