import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_breast_cancer


class PCLogit:
    def fit(self, X, y, k=4):
        self.mu, self.sd = X.mean(0), X.std(0)
        self.V = np.linalg.svd((X - self.mu) / self.sd, full_matrices=False)[2][:k].T
        T = self.project(X)

        def loss(w):
            return np.sum(np.logaddexp(0, T @ w) - y * (T @ w)) + 0.5 * w @ w

        self.w = minimize(loss, np.zeros(k + 1), method="L-BFGS-B").x
        return self

    def project(self, X):
        return np.c_[np.ones(len(X)), (X - self.mu) / self.sd @ self.V]

    def predict(self, X):
        return expit(self.project(X) @ self.w) > 0.5


X, y = load_breast_cancer(return_X_y=True)
shuffled = np.random.default_rng(12).permutation(len(y))
X, y = X[shuffled], y[shuffled]
print("accuracy", np.mean(PCLogit().fit(X[:400], y[:400]).predict(X[400:]) == y[400:]))
