import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(73)
base = pd.DataFrame({"pid": range(60), "bmi": rng.normal(31, 5, 60), "u": rng.normal(0, 0.4, 60)})
long = base.loc[base.index.repeat(4)].reset_index(drop=True)
long["month"] = long.groupby("pid").cumcount() * 3
long["hba1c"] = 5 + 0.1 * long.bmi - 0.05 * long.month + long.u + rng.normal(0, 0.3, len(long))

ids_a, ids_b = train_test_split(long["pid"].unique(), test_size=0.3, random_state=1)
a, b = long[long.pid.isin(ids_a)], long[long.pid.isin(ids_b)]
centre = a["bmi"].mean()
a, b = (part.assign(bmi_c=part["bmi"] - centre) for part in (a, b))

gee = smf.gee("hba1c ~ bmi_c + month", "pid", a, cov_struct=sm.cov_struct.Exchangeable()).fit()
print("R2 in unseen patients:", round(r2_score(b["hba1c"], gee.predict(b)), 3))
