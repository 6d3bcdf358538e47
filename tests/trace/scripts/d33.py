import numpy as np
import pandas as pd
from sklearn.model_selection import GroupShuffleSplit
from xgboost import XGBClassifier


def make_tiles(seed=13):
    rng = np.random.default_rng(seed)
    patient = np.repeat(np.arange(24), 12)
    texture = rng.normal(size=(24, 6))[patient] + rng.normal(0, 0.4, (288, 6))
    return (
        pd.DataFrame(texture)
        .add_prefix("tex")
        .assign(patient=patient, slide=np.arange(288) // 4, msi=patient % 2)
    )


tiles = make_tiles()
X, y = tiles.filter(like="tex"), tiles["msi"]
splitter = GroupShuffleSplit(1, test_size=0.3, random_state=13)
fit_ix, eval_ix = next(splitter.split(X, y, groups=tiles["slide"]))
net = XGBClassifier(n_estimators=20, max_depth=3, n_jobs=1).fit(X.iloc[fit_ix], y.iloc[fit_ix])
print("MSI accuracy:", net.score(X.iloc[eval_ix], y.iloc[eval_ix]))
