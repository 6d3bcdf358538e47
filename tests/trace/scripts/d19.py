import pandas as pd
from lifelines import CoxPHFitter
from lifelines.datasets import load_gbsg2
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

gbsg = load_gbsg2()
gbsg["hormone"] = (gbsg["horTh"] == "yes").astype(int)
gbsg["age_band"] = pd.qcut(gbsg["age"], 4, labels=False)
cohort = gbsg[["time", "cens", "hormone", "age_band", "pnodes", "tsize"]]

derivation, validation = train_test_split(cohort, test_size=0.4, random_state=12)
cox = CoxPHFitter().fit(derivation, "time", "cens")
risk = cox.predict_partial_hazard(validation)
print("Harrell's C:", round(concordance_index(validation["time"], -risk, validation["cens"]), 3))
