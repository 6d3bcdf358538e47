import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

rng = np.random.default_rng(38)
mrn = np.repeat(np.arange(1000, 1070), rng.integers(1, 6, 70))
values = rng.normal(size=(70, 3))[mrn - 1000] + rng.normal(0, 0.4, (len(mrn), 3))
lesions = pd.DataFrame(values, columns=["suv_max", "sphericity", "entropy"]).assign(patient_id=mrn)
lesions["progressed"] = (lesions.suv_max + rng.normal(size=len(mrn)) > 0).astype(int)

ids_a, _ = train_test_split(np.unique(mrn), test_size=0.3, random_state=3)
mask = lesions.patient_id.isin(ids_a).to_numpy()
X, y = lesions.iloc[:, :3].to_numpy(), lesions.progressed.to_numpy()

clf = XGBClassifier(n_estimators=20, max_depth=2, n_jobs=1).fit(X[mask], y[mask])
print("AP", average_precision_score(y[~mask], clf.predict_proba(X[~mask])[:, 1]))
