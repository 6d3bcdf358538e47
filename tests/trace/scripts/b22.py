import numpy as np
from sklearn.neighbors import KNeighborsClassifier

rng = np.random.default_rng(17)
necrosis = (rng.random(200) < 0.15).astype(int)
dose = rng.normal(size=(200, 7)) + 0.4 * necrosis[:, None]

cases = np.flatnonzero(necrosis == 1)
controls = np.flatnonzero(necrosis == 0)
extra = rng.choice(cases, len(controls) - len(cases))
rows = np.concatenate([controls, cases, extra])
rng.shuffle(rows)
X, y = dose[rows], necrosis[rows]

cut = int(0.75 * len(y))
knn = KNeighborsClassifier(3).fit(X[:cut], y[:cut])
hat, truth = knn.predict(X[cut:]), y[cut:]
print("sensitivity", hat[truth == 1].mean())
print("specificity", 1 - hat[truth == 0].mean())
