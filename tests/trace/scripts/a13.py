from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.datasets import load_lung

pts = load_lung()[["time", "status", "age", "sex", "ph.karno", "meal.cal", "wt.loss"]]
print(pts.groupby("sex")[["age", "meal.cal", "wt.loss"]].agg(["median", "std"]).round(1))
print("median survival:", KaplanMeierFitter().fit(pts["time"], pts["status"]).median_survival_time_)

derivation = pts.sample(frac=0.7, random_state=4)
validation = pts.drop(index=derivation.index)
fill = derivation.drop(columns=["time", "status"]).median()

cph = CoxPHFitter(penalizer=0.1).fit(derivation.fillna(fill), "time", "status")
print("C-index:", cph.score(validation.fillna(fill), scoring_method="concordance_index"))
