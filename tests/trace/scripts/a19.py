import xgboost as xgb
from lifelines.datasets import load_gbsg2
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

bc = load_gbsg2()
bc["signed_time"] = bc["time"].where(bc["cens"] == 1, -bc["time"])
feats = ["age", "tsize", "pnodes", "progrec", "estrec"]
tr, te = train_test_split(bc, test_size=0.3, random_state=7)

dtr = xgb.DMatrix(tr[feats], label=tr["signed_time"])
dte = xgb.DMatrix(te[feats], label=te["signed_time"])
params = {"objective": "survival:cox", "eta": 0.2, "max_depth": 2, "nthread": 1}
bst = xgb.train(params, dtr, 60, evals=[(dte, "eval")], early_stopping_rounds=5, verbose_eval=False)

risk = bst.predict(dte, iteration_range=(0, bst.best_iteration + 1))
print("test C:", round(concordance_index(te["time"], -risk, te["cens"]), 3))
