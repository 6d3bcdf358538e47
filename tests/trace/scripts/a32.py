import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split
from sklearn.utils import resample
from xgboost import XGBClassifier

rng = np.random.default_rng(26)
births = pd.DataFrame(
    rng.normal([30, 88, 1.1], [5, 9, 0.3], (600, 3)), columns=["age", "map", "pi"]
)
births["pet"] = (births["map"] / 9 + 3 * births["pi"] + rng.normal(size=600) > 15).astype(int)

train, test = train_test_split(births, test_size=0.3, stratify=births["pet"], random_state=0)
minority = train[train["pet"] == 1]
extra = resample(minority, n_samples=len(train) - 2 * len(minority), random_state=0)
train = pd.concat([train, extra], ignore_index=True)

clf = XGBClassifier(n_estimators=20, max_depth=2, n_jobs=1)
clf.fit(train.drop(columns="pet"), train["pet"])
scores = clf.predict_proba(test.drop(columns="pet"))[:, 1]
print(f"AP {average_precision_score(test['pet'], scores):.3f}")
