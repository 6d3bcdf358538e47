import numpy as np
import pandas as pd
import xgboost as xgb
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

g = np.random.default_rng(8)
adm = pd.DataFrame(
    {"hospital": g.integers(0, 70, 400), "age": g.normal(68, 11, 400), "los": g.gamma(2, 3, 400)}
)
adm["readmit"] = (g.random(400) < 0.15 + adm["los"] / 40).astype(int)
adm["hosp_rate"] = adm.groupby("hospital")["readmit"].transform("mean")

cols = ["age", "los", "hosp_rate"]
tr, te = train_test_split(adm, test_size=0.3, random_state=1)
params = {"objective": "binary:logistic", "max_depth": 3, "nthread": 1}
bst = xgb.train(params, xgb.DMatrix(tr[cols], tr["readmit"]), 20)
print("auc:", roc_auc_score(te["readmit"], bst.predict(xgb.DMatrix(te[cols]))))
