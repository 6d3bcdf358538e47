import numpy as np
import pandas as pd
from lifelines.utils import concordance_index
from statsmodels.duration.hazard_regression import PHReg

rng = np.random.default_rng(70)
hip = pd.DataFrame(
    {
        "hospital": rng.choice(list("ABCD"), 240),
        "age": rng.normal(82, 7, 240),
        "asa": rng.integers(1, 5, 240),
    }
)
t = rng.exponential(24 * np.exp(-0.05 * (hip.age - 82) - 0.4 * (hip.asa - 2)))
hip["fu"], hip["death"] = np.minimum(t, 24), (t < 24).astype(int)

xs = ["age", "asa"]
per_site = {}
for site, out in hip.groupby("hospital"):
    others = hip[hip["hospital"] != site]
    beta = PHReg(others["fu"], others[xs], status=others["death"]).fit().params
    per_site[site] = concordance_index(out["fu"], -(out[xs] @ beta), out["death"])

c = pd.Series(per_site)
print(f"internal-external C {c.mean():.3f} (range {c.min():.3f} to {c.max():.3f})")
