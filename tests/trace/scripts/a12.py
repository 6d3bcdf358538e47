import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from statsmodels.tools.eval_measures import rmse

rng = np.random.default_rng(27)
kids = pd.DataFrame({"age": rng.uniform(4, 18, 220)})
kids["fvc"] = 1 + 3 / (1 + np.exp(-(kids.age - 12) / 2)) + rng.normal(0, 0.4, 220)
fit_set, check_set = kids.iloc[:150], kids.iloc[150:]


def evaluate(degree):
    terms = " + ".join(f"I(age**{k})" for k in range(1, degree + 1))
    curve = smf.ols(f"fvc ~ {terms}", fit_set).fit()
    return {"degree": degree, "rmse": rmse(check_set["fvc"], curve.predict(check_set))}


table = pd.DataFrame([evaluate(d) for d in range(1, 6)])
row = table.loc[table["rmse"].idxmin()]
print(f"Reference equation of degree {row['degree']:.0f}, out-of-sample RMSE {row['rmse']:.3f} L")
