import numpy as np
from scipy import linalg


def simulate(n=120, channels=60):
    rng = np.random.default_rng(8)
    conc = rng.uniform(0, 5, n)
    peak = np.exp(-0.5 * ((np.arange(channels) - 25) / 4) ** 2)
    return np.outer(conc, peak) + rng.normal(0, 0.6, (n, channels)), conc


def compress(spectra, k):
    _, _, vt = linalg.svd(spectra, full_matrices=False)
    return spectra @ vt[:k].T


def main():
    spectra, conc = simulate()
    design = np.column_stack([np.ones(len(conc)), compress(spectra, 5)])
    beta = np.linalg.lstsq(design[:90], conc[:90], rcond=None)[0]
    resid = conc[90:] - design[90:] @ beta
    print("RMSEP", np.sqrt(np.mean(resid**2)))


if __name__ == "__main__":
    main()
