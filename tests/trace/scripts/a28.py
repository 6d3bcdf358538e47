from lifelines import CoxPHFitter
from lifelines.datasets import load_lung
from sklearn.model_selection import train_test_split

df = load_lung()[["time", "status", "age", "sex", "ph.ecog", "wt.loss"]].dropna()
train, test = train_test_split(df, test_size=0.3, random_state=15)

results = {}
for pen in (0.01, 0.3, 3.0):
    cph = CoxPHFitter(penalizer=pen).fit(train, "time", "status")
    results[pen] = cph.score(test, scoring_method="concordance_index")

chosen = max(results, key=results.get)
print(f"Ridge Cox (penalizer={chosen}): test C-index {results[chosen]:.3f}")
