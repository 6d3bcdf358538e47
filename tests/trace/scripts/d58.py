import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

rng = np.random.default_rng(82)
cars = pd.DataFrame({"make": rng.integers(0, 35, 380), "km": rng.uniform(5, 220, 380)})
cars["price"] = 30 - 0.08 * cars.km + 2 * (cars.make % 6) + rng.normal(0, 3, 380)
cars["fold"] = np.where(rng.random(380) < 0.75, "fit", "check")

known = cars.query("fold == 'fit'")
lookup = known.groupby("make").price.mean()
cars["make_level"] = cars.make.map(lookup).fillna(known.price.mean())

ols = smf.ols("price ~ km + make_level", cars.query("fold == 'fit'")).fit()
check = cars.query("fold == 'check'")
print("RMSE", ((check.price - ols.predict(check)) ** 2).mean() ** 0.5)
