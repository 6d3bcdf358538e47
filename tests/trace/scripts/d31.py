import pandas as pd
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from statsmodels.datasets import co2
from xgboost import XGBRegressor


def supervised(series, lags=(1, 2, 4)):
    table = pd.DataFrame({f"lag{k}": series.shift(k) for k in lags})
    return table.assign(y=series).dropna()


def main():
    weekly = supervised(co2.load_pandas().data["co2"].loc["1990":])
    train, test = train_test_split(weekly, test_size=0.2, random_state=7)
    gbm = XGBRegressor(n_estimators=25, max_depth=3, n_jobs=1)
    gbm.fit(train.drop(columns="y"), train["y"])
    forecast = gbm.predict(test.drop(columns="y"))
    print("week-ahead forecast RMSE (ppm):", root_mean_squared_error(test["y"], forecast))


if __name__ == "__main__":
    main()
