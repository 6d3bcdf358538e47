import numpy as np
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index
from scipy import stats
from sklearn.model_selection import train_test_split

rossi = load_rossi()
rossi["young"] = rossi.age.apply(lambda a: int(a < 23))
km = KaplanMeierFitter().fit(rossi.week, rossi.arrest)
print("arrest-free at 26 weeks", km.predict(26))
print(rossi.pivot_table(index="fin", columns="young", values="arrest"))

train, test = train_test_split(rossi, test_size=0.35, stratify=rossi.arrest, random_state=11)
strength = {}
for v in ["fin", "age", "race", "wexp", "mar", "paro", "prio"]:
    strength[v] = abs(stats.pointbiserialr(train.arrest, train[v])[0])
chosen = sorted(strength, key=strength.get, reverse=True)[:3]
cph = CoxPHFitter(penalizer=0.01).fit(train[chosen + ["week", "arrest"]], "week", "arrest")
split_at = cph.predict_partial_hazard(train).median()

test = test.assign(risk=cph.predict_partial_hazard(test))
test["group"] = np.where(test.risk > split_at, "high", "low")
print(test.groupby("group").arrest.agg(["size", "mean"]))
cs = []
for b in range(15):
    s = test.sample(frac=1, replace=True, random_state=b)
    cs.append(concordance_index(s.week, -s.risk, s.arrest))
print("apparent C", cph.concordance_index_)
print("test C", concordance_index(test.week, -test.risk, test.arrest), np.percentile(cs, [5, 95]))
