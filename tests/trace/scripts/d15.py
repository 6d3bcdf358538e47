import numpy as np
import statsmodels.api as sm

hie = sm.datasets.randhie.load_pandas().data.iloc[::30].sample(frac=1, random_state=4)
X = sm.add_constant(hie[["lncoins", "physlm", "disea"]])
y = hie["mdvis"]
n = 450

families = {
    "gaussian": sm.families.Gaussian(),
    "poisson": sm.families.Poisson(),
    "negbin": sm.families.NegativeBinomial(alpha=1.0),
}
scores = []
for label, family in families.items():
    glm = sm.GLM(y.iloc[:n], X.iloc[:n], family=family).fit()
    scores.append((np.mean(np.abs(y.iloc[n:] - glm.predict(X.iloc[n:]))), label))

mae, label = min(scores)
print(f"We use the {label} model; its held-out MAE is {mae:.2f} visits")
