from lifelines import CoxPHFitter
from lifelines.datasets import load_lung
from scipy.stats import mannwhitneyu

PREDICTORS = ["age", "sex", "ph.karno", "wt.loss"]
lung = load_lung()[PREDICTORS + ["time", "status"]]

# Table 1
print(lung[PREDICTORS].agg(["mean", "std", "median"]).round(1))
for col in PREDICTORS:
    dead, alive = lung.loc[lung.status == 1, col], lung.loc[lung.status == 0, col]
    print(col, "p =", round(mannwhitneyu(dead.dropna(), alive.dropna()).pvalue, 3))

# Table 2
train = lung.sample(frac=0.65, random_state=3)
test = lung.drop(index=train.index)
medians = train[PREDICTORS].median()
cph = CoxPHFitter().fit(train.fillna(medians), "time", "status")
print("C-index", cph.score(test.fillna(medians), scoring_method="concordance_index"))
