import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(52)
n = 500
clinic = pd.DataFrame(
    {
        "kg": rng.normal(80, 14, n),
        "cm": rng.normal(170, 9, n),
        "smoking": rng.choice(["never", "former", "current"], n),
    }
)
clinic[["sbp1", "sbp2", "sbp3"]] = rng.normal(132, 15, (n, 1)) + rng.normal(0, 5, (n, 3))
clinic["cvd"] = (clinic.sbp1 / 15 + clinic.kg / 25 + rng.logistic(size=n) > 13).astype(int)

features = (
    clinic.assign(
        sbp=lambda d: d.filter(like="sbp").mean(axis=1),
        bmi=lambda d: pd.cut(d.kg / (d.cm / 100) ** 2, [0, 25, 30, np.inf]),
        smoking=lambda d: pd.Categorical(d.smoking, ["never", "former", "current"]),
    )[["sbp", "bmi", "smoking"]]
    .pipe(pd.get_dummies, drop_first=True, dtype=float)
    .pipe(sm.add_constant)
)
Xa, Xb, ya, yb = train_test_split(features, clinic["cvd"], random_state=5)
res = sm.GLM(ya, Xa, family=sm.families.Binomial()).fit()
print("AUC", round(roc_auc_score(yb, res.predict(Xb)), 3))
