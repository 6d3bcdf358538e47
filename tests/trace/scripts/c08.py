import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(25)
n = 320
survey = pd.DataFrame(rng.integers(1, 6, (n, 6)), columns=[f"q{i}" for i in range(1, 7)]).astype(
    float
)
survey["hours"] = rng.normal(42, 7, n)
survey["burnout"] = 0.5 * survey.q1 - 0.4 * survey.q4 + 0.08 * survey.hours + rng.normal(0, 0.7, n)
qs = [c for c in survey if c.startswith("q")]
survey[qs] = survey[qs].mask(rng.random((n, 6)) < 0.04)

# %% respondents' own mean stands in for skipped items
survey["q4"] = 6 - survey.q4
survey[qs] = survey[qs].apply(lambda r: r.fillna(r.mean()), axis=1)
alpha = 6 / 5 * (1 - survey[qs].var().sum() / survey[qs].sum(axis=1).var())
print("Cronbach alpha", round(alpha, 2))

# %% profiles
Z = StandardScaler().fit_transform(survey[qs])
profile = KMeans(3, n_init=1, random_state=0).fit_predict(Z)
print(survey.groupby(profile).mean().round(1))

# %% prediction
X, y = survey[qs + ["hours"]].values, survey.burnout.values
runs = {}
for seed in range(6):
    Xa, Xb, ya, yb = train_test_split(X, y, test_size=0.25, random_state=seed)
    m = make_pipeline(StandardScaler(), RidgeCV(alphas=[0.1, 1, 10, 100])).fit(Xa, ya)
    runs[seed] = m.score(Xb, yb)
r2 = pd.Series(runs)
print(f"R2 {r2.mean():.3f} (sd {r2.std():.3f}) over {len(r2)} splits")
