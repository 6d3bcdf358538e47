import numpy as np
from sklearn.linear_model import LogisticRegression

gen = np.random.default_rng(101)
close = 100 + gen.normal(0, 1, 420).cumsum()
change = np.diff(close, prepend=close[0])
momentum = np.gradient(close)

signals = np.c_[change, momentum][:-1]
up_tomorrow = (close[1:] > close[:-1]).astype(int)

hits = []
for start in range(200, 400, 50):
    lr = LogisticRegression().fit(signals[:start], up_tomorrow[:start])
    window = slice(start, start + 50)
    hits.append(lr.score(signals[window], up_tomorrow[window]))
print("walk-forward hit rate:", np.mean(hits))
