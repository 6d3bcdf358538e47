import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(40)
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "stroke.csv"
    raw = pd.DataFrame(
        {
            "age": rng.normal(62, 11, 350),
            "glucose": rng.normal(110, 25, 350),
            "bmi": rng.normal(28, 4, 350),
        }
    )
    raw["stroke"] = (raw.age + rng.normal(0, 14, 350) > 83).astype(int)
    raw.to_csv(path, index=False)
    data = pd.read_csv(path)

healthy = data.query("stroke == 0")
cases = data.query("stroke == 1").sample(len(healthy), replace=True, random_state=0)
data = pd.concat([healthy, cases], ignore_index=True)

y = data.pop("stroke")
X_train, X_test, y_train, y_test = train_test_split(data, y, test_size=0.3, random_state=0)
rf = RandomForestClassifier(n_estimators=15, random_state=0).fit(X_train, y_train)
print("Balanced accuracy:", balanced_accuracy_score(y_test, rf.predict(X_test)))
