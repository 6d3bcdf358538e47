import numpy as np
import statsmodels.api as sm
from statsmodels.tsa.ar_model import AutoReg

co2 = sm.datasets.co2.load_pandas().data["co2"].loc["1980":].resample("MS").mean().ffill()
history, future = co2.iloc[:-24], co2.iloc[-24:]

fits = {p: AutoReg(history, lags=p, trend="ct", hold_back=13).fit() for p in (2, 6, 13)}
order = min(fits, key=lambda p: fits[p].aic)
forecast = fits[order].forecast(24)

mape = np.mean(np.abs(future - forecast) / future) * 100
print(f"AR({order}) two-year MAPE: {mape:.3f}%")
