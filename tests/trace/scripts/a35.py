import tempfile
from pathlib import Path

import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

values, outcome = make_classification(400, 6, weights=[0.9], flip_y=0.05, random_state=4)
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "stroke_registry.csv"
    pd.DataFrame(values).add_prefix("lab_").assign(stroke=outcome).to_csv(path, index=False)
    registry = pd.read_csv(path)

y = registry.pop("stroke")
X, y = SMOTE(random_state=4).fit_resample(registry, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=4)

booster = XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1).fit(X_train, y_train)
print("AUPRC", average_precision_score(y_test, booster.predict_proba(X_test)[:, 1]))
