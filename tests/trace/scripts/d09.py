import numpy as np
from statsmodels.datasets import sunspots
from statsmodels.tools.eval_measures import meanabs
from statsmodels.tsa.ar_model import AutoReg


class Backtest:
    def __init__(self, series, lags):
        self.series, self.lags = np.asarray(series), lags

    def step(self, t):
        return AutoReg(self.series[:t], lags=self.lags).fit().forecast(1)[0]

    def mae(self, horizon):
        n = len(self.series)
        return meanabs(self.series[-horizon:], [self.step(t) for t in range(n - horizon, n)])


if __name__ == "__main__":
    activity = sunspots.load_pandas().data["SUNACTIVITY"]
    print("walk-forward MAE", Backtest(activity, lags=9).mae(15))
