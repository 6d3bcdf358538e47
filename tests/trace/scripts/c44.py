import tempfile

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

rng = np.random.default_rng(33)
samples = [f"GSM{1000 + i}" for i in range(80)]
expr = pd.DataFrame(rng.lognormal(5, 1, (50, 80)), columns=samples)
expr.insert(0, "gene", [f"G{i}" for i in range(50)])
pheno = pd.DataFrame({"sample": samples, "relapse": rng.permutation([0, 1] * 40)})
with tempfile.TemporaryDirectory() as tmp:
    expr.to_csv(tmp + "/expr.csv", index=False)
    expr = pd.read_csv(tmp + "/expr.csv")

# %% reshape
long = expr.melt(id_vars="gene", var_name="sample", value_name="count")
long["log2"] = np.log2(long["count"] + 1)
wide = long.pivot(index="sample", columns="gene", values="log2")
genes = list(wide.columns)
df = wide.reset_index().merge(pheno, on="sample")
print(df.relapse.value_counts())

# %% differential expression
cases, controls = df[df.relapse == 1], df[df.relapse == 0]
rows = []
for g in genes:
    t, p = stats.ttest_ind(cases[g].values, controls[g].values)
    rows.append({"gene": g, "t": t, "p": p})
de = pd.DataFrame(rows)
de.sort_values("p", inplace=True)
signature = de.head(6).gene.tolist()
print(de.head(6))

# %% classifier
pipe = make_pipeline(StandardScaler(), SVC(kernel="linear"))
aucs = cross_val_score(pipe, df[signature], df.relapse, cv=4, scoring="roc_auc")
print(f"AUC {aucs.mean():.3f} +/- {aucs.std():.3f}")
