import numpy as np


def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Factorise X = QR, and solve R beta = Q'y from the last row up."""
    q, r = np.linalg.qr(X)
    target, beta = q.T @ y, np.zeros(X.shape[1])
    for j in reversed(range(len(beta))):
        beta[j] = (target[j] - r[j, j + 1 :] @ beta[j + 1 :]) / r[j, j]
    return beta
