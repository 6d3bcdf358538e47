from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi
from lifelines.utils import concordance_index

cohort = load_rossi().sample(frac=1, random_state=12).reset_index(drop=True)
derivation = cohort.iloc[:320]
validation = cohort.iloc[250:]

cph = CoxPHFitter(penalizer=0.05)
cph.fit(derivation, duration_col="week", event_col="arrest")

risk = cph.predict_partial_hazard(validation)
c = concordance_index(validation["week"], -risk, validation["arrest"])
print(f"Validation C-index: {c:.3f}")
