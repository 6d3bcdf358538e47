import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor


def write_extract(path):
    rng = np.random.default_rng(61)
    pid = rng.integers(0, 90, 360)
    age = rng.uniform(30, 90, 90)[pid]
    crp = rng.gamma(2, 30, 360)
    los = 0.05 * age + 0.03 * crp + rng.normal(0, 1, 90)[pid] + rng.exponential(1, 360)
    pd.DataFrame({"patient_id": pid, "age": age, "crp": crp, "los": los}).to_csv(path, index=False)


def main():
    with tempfile.TemporaryDirectory() as tmp:
        write_extract(Path(tmp, "admissions.csv"))
        adm = pd.read_csv(Path(tmp, "admissions.csv"))
    ids, _ = train_test_split(adm.patient_id.unique(), test_size=0.3, random_state=61)
    mask = adm.patient_id.isin(ids)
    X = adm[["age", "crp"]]
    gbm = XGBRegressor(n_estimators=15, max_depth=2, n_jobs=1).fit(X[mask], adm.los[mask])
    print("MAE (days):", (adm.los[~mask] - gbm.predict(X[~mask])).abs().mean())


if __name__ == "__main__":
    main()
