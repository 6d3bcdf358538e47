import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import train_test_split


def jitter(X, y, copies, rng):
    noisy = [X + rng.normal(0, 0.05, X.shape) for _ in range(copies)]
    return np.vstack([X, *noisy]), np.tile(y, copies + 1)


def main():
    rng = np.random.default_rng(5)
    y = rng.integers(0, 2, 70)
    X = rng.normal(size=(70, 16)) + 0.25 * y[:, None]
    X, y = jitter(X, y, 3, rng)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=5)
    trees = ExtraTreesClassifier(20, random_state=5).fit(X_train, y_train)
    print("balanced accuracy", balanced_accuracy_score(y_test, trees.predict(X_test)))


main()
