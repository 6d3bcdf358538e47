from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

data = load_rossi()[["week", "arrest", "fin", "age", "prio"]]
train, test = train_test_split(data, test_size=0.3, random_state=12)

cph = CoxPHFitter()
cph.fit(train, "week", "arrest")
c = concordance_index(test["week"], -cph.predict_partial_hazard(test), test["arrest"])
print(f"test concordance {c:.3f}")

# Table 2
cph.fit(data, "week", "arrest")
print(cph.summary[["exp(coef)", "exp(coef) lower 95%", "exp(coef) upper 95%"]].round(2))
