from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index
from sklearn.model_selection import train_test_split

CANDIDATES = [["fin", "age"], ["fin", "age", "prio"], ["age", "prio", "wexp", "mar"]]


def fit(frame, covariates):
    return CoxPHFitter().fit(frame[[*covariates, "week", "arrest"]], "week", "arrest")


train, test = train_test_split(load_rossi(), test_size=0.35, random_state=16)
best = min((fit(train, c) for c in CANDIDATES), key=lambda m: m.AIC_partial_)
print("covariates:", list(best.params_.index))
print("C:", concordance_index(test.week, -best.predict_partial_hazard(test), test.arrest))
