import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.datasets import make_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

A, b = make_regression(110, 50, n_informative=10, noise=60, random_state=3)
A_fit, A_hold, b_fit, b_hold = A[:75], A[75:], b[:75], b[75:]


def objective(log_alpha):
    ridge = Ridge(alpha=10**log_alpha).fit(A_fit, b_fit)
    return mean_squared_error(b_hold, ridge.predict(A_hold))


res = minimize_scalar(objective, bounds=(-2, 3), method="bounded", options={"xatol": 0.05})
print(f"alpha = {10**res.x:.2f}, hold-out RMSE = {np.sqrt(res.fun):.1f}")
