import pandas as pd
from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index

df = load_rossi().sample(260, random_state=2).reset_index(drop=True)
df.rename(columns={"week": "T", "arrest": "E"}, inplace=True)
df["prio"] = df.prio.apply(lambda k: min(k, 10))
print(df.groupby("E").mean().round(2))
print("event rate", df.E.mean())

# univariable analysis
uni = {}
for v in ["fin", "age", "race", "paro", "prio"]:
    cph = CoxPHFitter()
    cph.fit(df[[v, "T", "E"]], "T", "E")
    uni[v] = {"HR": cph.hazard_ratios_[v], "p": cph.summary.loc[v, "p"]}
uni = pd.DataFrame(uni).T
print(uni)
keep = []
for name, row in uni.iterrows():
    if row["p"] < 0.1:
        keep.append(name)

# multivariable model
train = df.sample(frac=0.65, random_state=1)
test = df.drop(train.index)
final = CoxPHFitter().fit(train[keep + ["T", "E"]], "T", "E")
risk = final.predict_partial_hazard(test)
print(keep, "C-index", concordance_index(test["T"], -risk, test["E"]))
