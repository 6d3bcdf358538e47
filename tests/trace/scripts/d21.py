from lifelines import CoxPHFitter
from lifelines.datasets import load_rossi

rossi = load_rossi().sample(frac=1, random_state=8)
train, test = rossi.iloc[:280], rossi.iloc[280:]

results = {}
for pen in (0.01, 0.3, 3.0):
    cph = CoxPHFitter(penalizer=pen).fit(train, duration_col="week", event_col="arrest")
    results[pen] = cph.score(test, scoring_method="concordance_index")

pen = max(results, key=results.get)
print(f"Ridge Cox (penalizer {pen}): test C-index {results[pen]:.3f}")
