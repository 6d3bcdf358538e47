import numpy as np
from scipy.signal import savgol_filter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import TimeSeriesSplit, cross_val_score


def features(close):
    trend = savgol_filter(close, 11, 2)
    return np.column_stack([np.diff(trend), np.diff(close)])


close = 100 + np.random.default_rng(23).normal(0, 1, 500).cumsum()
X = features(close)[:-1]
goes_up = (np.diff(close)[1:] > 0).astype(int)
hits = cross_val_score(LogisticRegression(), X, goes_up, cv=TimeSeriesSplit(4))
print("next-day hit rate", hits.mean())
