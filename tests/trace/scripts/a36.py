import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from sklearn.metrics import mean_poisson_deviance

rng = np.random.default_rng(31)
copd = pd.DataFrame(
    {
        "fev1": rng.normal(55, 14, 400),
        "smoker": rng.choice(["no", "yes"], 400),
        "age": rng.uniform(45, 85, 400),
    }
)
copd["flares"] = rng.poisson(np.exp(1.6 - 0.025 * copd.fev1 + 0.4 * (copd.smoker == "yes")))

training = copd.sample(frac=0.8, random_state=1)
validation = copd.sample(frac=0.2, random_state=2)

result = smf.poisson("flares ~ fev1 + age + C(smoker)", data=training).fit(disp=0)
expected = result.predict(validation)
print("validation deviance:", round(mean_poisson_deviance(validation["flares"], expected), 3))
