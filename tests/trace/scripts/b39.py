import numpy as np
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

X, y = load_iris(return_X_y=True)
outer = np.array_split(np.random.default_rng(6).permutation(len(y)), 3)


def accuracy(k, a, b):
    return KNeighborsClassifier(k).fit(X[a], y[a]).score(X[b], y[b])


results = []
for f, held in enumerate(outer):
    dev = np.concatenate(outer[:f] + outer[f + 1 :])
    inner = {}
    for k in (1, 5, 11):
        inner[k] = np.mean([accuracy(k, dev[~np.isin(dev, v)], v) for v in np.array_split(dev, 3)])
    best_k = max(inner, key=inner.get)
    results.append(accuracy(best_k, dev, held))
print("accuracy", np.round(np.mean(results), 3))
