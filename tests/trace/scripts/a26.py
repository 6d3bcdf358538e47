from lifelines import CoxPHFitter
from lifelines.datasets import load_lung

lung = load_lung().drop(columns=["inst", "pat.karno"])
print(lung.isna().sum().to_dict())
lung = lung.fillna(lung.median(numeric_only=True))

derivation = lung.sample(frac=0.7, random_state=11)
validation = lung.drop(derivation.index)

cph = CoxPHFitter(penalizer=0.05)
cph.fit(derivation, duration_col="time", event_col="status")
print(cph.hazard_ratios_.round(2))
print("C-index:", cph.score(validation, scoring_method="concordance_index"))
