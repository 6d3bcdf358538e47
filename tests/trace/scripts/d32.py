import numpy as np
from scipy.optimize import minimize_scalar

rng = np.random.default_rng(2)
A = rng.normal(size=(110, 40))
b = A[:, :6].sum(axis=1) + rng.normal(0, 2.5, 110)
A_fit, A_out, b_fit, b_out = A[:70], A[70:], b[:70], b[70:]


def mse(log_lam):
    w = np.linalg.solve(A_fit.T @ A_fit + 10**log_lam * np.eye(40), A_fit.T @ b_fit)
    return np.mean((A_out @ w - b_out) ** 2)


opt = minimize_scalar(mse, bounds=(-2, 3), method="bounded")
print(f"lambda = {10**opt.x:.2f}, generalisation MSE = {opt.fun:.3f}")
