import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import mean_absolute_error

rng = np.random.default_rng(13)
weeks = pd.date_range("2018-01-07", periods=260, freq="W")
flu = pd.Series(rng.poisson(40 + 30 * np.cos(np.arange(260) * 2 * np.pi / 52)), index=weeks)

frame = pd.DataFrame(
    {
        "now": np.log1p(flu),
        "month_avg": np.log1p(flu.rolling(4).mean()),
        "trend": flu.diff().ewm(span=4).mean(),
        "next_week": flu.shift(-1),
    }
).dropna()
y = frame.pop("next_week")
X = sm.add_constant(frame)

glm = sm.GLM(y.iloc[:-53], X.iloc[:-53], family=sm.families.Poisson()).fit()
print("MAE, final year:", mean_absolute_error(y.iloc[-52:], glm.predict(X.iloc[-52:])))
