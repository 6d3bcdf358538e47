import numpy as np

np.random.seed(3)
N, E = 50, 200
edges = np.random.randn(N, E)
iq = 100 + 6 * edges[:, 0] + 12 * np.random.randn(N)

r = np.array([np.corrcoef(edges[:, e], iq)[0, 1] for e in range(E)])
top = np.argsort(-np.abs(r))[:6]
D = np.column_stack([np.ones(N), edges[:, top]])

pred = np.zeros(N)
for s in range(N):
    others = np.arange(N) != s
    beta = np.linalg.lstsq(D[others], iq[others], rcond=None)[0]
    pred[s] = D[s] @ beta

q2 = 1 - np.sum((iq - pred) ** 2) / np.sum((iq - iq.mean()) ** 2)
print("LOO Q2:", round(q2, 3))
