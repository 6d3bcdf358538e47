import numpy as np
from sklearn.datasets import load_wine
from sklearn.tree import DecisionTreeClassifier

X, y = load_wine(return_X_y=True)
everyone = np.arange(len(y))
rng = np.random.default_rng(9)

scores = []
for b in range(15):
    bag = rng.choice(everyone, len(y), replace=True)
    rest = np.setdiff1d(everyone, bag)
    tree = DecisionTreeClassifier(max_depth=4, random_state=b).fit(X[bag], y[bag])
    scores.append(np.mean(tree.predict(X[rest]) == y[rest]))
print(f"accuracy {np.mean(scores):.3f}, range {min(scores):.3f} to {max(scores):.3f}")
