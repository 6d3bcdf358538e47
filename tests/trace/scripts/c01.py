import tempfile

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import BernoulliNB

rng = np.random.default_rng(4)
items = ["fever", "exudate", "nodes", "no_cough"]
answers = rng.integers(0, 2, (520, 4))
forms = pd.DataFrame(np.where(answers == 1, "yes", "no"), columns=items)
forms.insert(0, "mrn", np.arange(520) + 70000)
swabs = pd.DataFrame({"mrn": forms.mrn, "strep": rng.binomial(1, expit(answers.sum(1) - 2.6))})
forms = pd.concat([forms, forms.sample(20, random_state=0)])
with tempfile.TemporaryDirectory() as tmp:
    forms.to_csv(f"{tmp}/forms.csv", index=False)
    df = pd.read_csv(f"{tmp}/forms.csv")

print("entered twice:", df.duplicated("mrn").sum())
df.drop_duplicates("mrn", inplace=True)
df = df.merge(swabs, on="mrn", validate="one_to_one")
for c in items:
    df[c] = df[c].apply(lambda s: int(s == "yes"))
points = []
for _, row in df.iterrows():
    points.append(sum(row[c] for c in items))
df["centor"] = points
print(df.groupby("centor").strep.agg(["size", "mean"]))

tr, te = train_test_split(df, test_size=0.35, random_state=4)
nb = BernoulliNB().fit(tr[items], tr.strep)
print("model AUC", roc_auc_score(te.strep, nb.predict_proba(te[items])[:, 1]))
print("Centor AUC", roc_auc_score(te.strep, te.centor))
for cut in (2, 3, 4):
    pos = te.centor >= cut
    print(cut, "sens", pos[te.strep == 1].mean(), "spec", (~pos)[te.strep == 0].mean())
