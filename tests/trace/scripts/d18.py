import numpy as np
import statsmodels.formula.api as smf
from statsmodels.datasets import fair

survey = fair.load_pandas().data.iloc[::8]
train = survey.sample(frac=0.7, random_state=1)
test = survey.sample(frac=0.3, random_state=2)

m = smf.ols("affairs ~ rate_marriage + age + yrs_married + religious", data=train).fit()
err = test["affairs"] - m.predict(test)
print("out-of-sample MAE", np.abs(err).mean())
