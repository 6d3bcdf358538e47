import numpy as np
import pandas as pd
import statsmodels.api as sm


class DurationModel:
    def design(self, cases):
        usual = cases["surgeon"].map(self.by_surgeon).fillna(self.overall)
        return pd.DataFrame({"const": 1.0, "usual": usual, "bmi": cases["bmi"]})

    def fit(self, cases):
        self.overall = cases["minutes"].mean()
        self.by_surgeon = cases.groupby("surgeon")["minutes"].mean()
        self.result = sm.RLM(cases["minutes"], self.design(cases)).fit()
        return self

    def predict(self, cases):
        return self.result.predict(self.design(cases))


rng = np.random.default_rng(34)
theatre = pd.DataFrame({"surgeon": rng.integers(0, 15, 450), "bmi": rng.normal(29, 5, 450)})
theatre["minutes"] = 50 + 3 * theatre.surgeon + 1.2 * theatre.bmi + rng.normal(0, 12, 450)

held = rng.random(450) < 0.25
model = DurationModel().fit(theatre[~held])
print("MAE (min):", (model.predict(theatre[held]) - theatre.loc[held, "minutes"]).abs().mean())
