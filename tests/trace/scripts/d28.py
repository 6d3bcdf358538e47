import statsmodels.api as sm
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error

ts = sm.datasets.co2.load_pandas().data.loc["1980":]
ts["now"] = ts.co2.ffill()
ts["month_avg"] = ts.now.rolling(4).mean()
ts["ewm"] = ts.now.ewm(span=12).mean()
ts["last_year"] = ts.now.shift(51)
ts["next_week"] = ts.co2.shift(-1)
ts = ts.dropna()

cols = ["now", "month_avg", "ewm", "last_year"]
old, new = ts.loc[:"1996-11"], ts.loc["1997":]
lm = LinearRegression().fit(old[cols], old.next_week)
print("MAE", mean_absolute_error(new.next_week, lm.predict(new[cols])))
