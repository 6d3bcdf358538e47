import numpy as np
from scipy import linalg
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold


def simulate(n=90, bands=120):
    rs = np.random.RandomState(4)
    grid = np.linspace(0, 1, bands)
    peaks = np.array([np.exp(-((grid - c) ** 2) / 0.004) for c in (0.2, 0.45, 0.8)])
    conc = rs.rand(n, 3)
    return conc @ peaks + rs.normal(0, 0.2, (n, bands)), conc[:, 1]


def compress(spectra, k):
    _, _, vt = linalg.svd(spectra, full_matrices=False)
    return spectra @ vt[:k].T


if __name__ == "__main__":
    spectra, glucose = simulate()
    T = compress(spectra, 5)
    resid = []
    for tr, te in KFold(5, shuffle=True, random_state=0).split(T):
        reg = Ridge(0.1).fit(T[tr], glucose[tr])
        resid.extend(glucose[te] - reg.predict(T[te]))
    print(f"RMSECV = {np.sqrt(np.mean(np.square(resid))):.4f}")
