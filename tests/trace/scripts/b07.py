import numpy as np
from scipy import signal, stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold, cross_val_predict

rs = np.random.RandomState(15)
nm = np.linspace(0, 1, 80)
protein = rs.uniform(8, 16, 100)
raw = protein[:, None] / 12 * np.exp(-((nm - 0.3) ** 2) / 0.01) + np.exp(-((nm - 0.7) ** 2) / 0.01)
raw = raw * rs.uniform(0.7, 1.3, (100, 1)) + rs.normal(0, 0.05, raw.shape)

smooth = signal.savgol_filter(raw, 9, 2, axis=1)
snv = stats.zscore(smooth, axis=1)

fitted = cross_val_predict(
    PLSRegression(3), snv, protein, cv=KFold(5, shuffle=True, random_state=0)
)
print("r =", stats.pearsonr(protein, fitted.ravel())[0])
