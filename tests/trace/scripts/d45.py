import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB

rng = np.random.default_rng(50)
signs = ["fever", "exudate", "nodes", "no_cough"]
clinic = pd.DataFrame(rng.integers(0, 2, (500, 4)), columns=signs)
clinic.insert(0, "patient_id", np.arange(1, 501))
clinic["strep"] = (rng.random(500) < 0.05 + 0.15 * clinic[signs].sum(axis=1)).astype(int)

a, b = train_test_split(clinic, test_size=0.3, random_state=50)
nb = BernoulliNB().fit(a[signs], a.strep)
print("AUC", roc_auc_score(b.strep, nb.predict_proba(b[signs])[:, 1]))
