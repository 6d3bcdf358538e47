import numpy as np
from scipy import signal, stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(44)
protein = rng.uniform(8, 16, 140)
wl = np.linspace(0, 1, 80)
nir = np.outer(protein, np.exp(-(((wl - 0.4) / 0.06) ** 2))) + 30 * wl + rng.normal(0, 1, (140, 80))
nir *= rng.uniform(0.7, 1.3, (140, 1))

nir = signal.savgol_filter(nir, 9, 2, axis=1)
nir = stats.zscore(nir, axis=1)

cal, val, y_cal, y_val = train_test_split(nir, protein, random_state=44)
print("R2", PLSRegression(3).fit(cal, y_cal).score(val, y_val))
