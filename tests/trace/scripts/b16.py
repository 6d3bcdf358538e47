import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsRegressor

rng = np.random.default_rng(44)
patient = np.repeat(np.arange(45), 4)
layers = rng.normal(size=(45, 5))[patient] + rng.normal(0, 0.1, (180, 5))
oct_scans = pd.DataFrame(layers, columns=["rnfl", "gcl", "ipl", "onl", "rpe"])
oct_scans["patient_id"] = patient
oct_scans["eye_id"] = np.repeat(np.arange(90), 2)
oct_scans["mmse"] = (25 + rng.normal(0, 2, 45))[patient]

X = oct_scans.loc[:, "rnfl":"rpe"].to_numpy()
y = oct_scans["mmse"].to_numpy()
maes = []
for tr, te in GroupKFold(4).split(X, y, groups=oct_scans["eye_id"]):
    fitted = KNeighborsRegressor(2).fit(X[tr], y[tr])
    maes.append(np.abs(fitted.predict(X[te]) - y[te]).mean())
print("MAE in new patients:", np.mean(maes))
