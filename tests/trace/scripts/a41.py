import pandas as pd
import statsmodels.formula.api as smf
from sklearn.datasets import load_diabetes
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import train_test_split

MODELS = {
    "Model 1": "target ~ age + sex",
    "Model 2": "target ~ age + sex + bmi + bp",
    "Model 3": "target ~ age + sex + bmi + bp + s3 + s5",
}

dm = load_diabetes(as_frame=True, scaled=False).frame
train, test = train_test_split(dm, test_size=0.3, random_state=18)

rows = []
for label, formula in MODELS.items():
    pred = smf.ols(formula, train).fit().predict(test)
    rows.append((label, r2_score(test.target, pred), root_mean_squared_error(test.target, pred)))
print(pd.DataFrame(rows, columns=["model", "R2", "RMSE"]).round(3).to_string(index=False))
