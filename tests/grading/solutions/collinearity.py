import numpy as np


def preprocessor(train, test):
    median = np.nanmedian(train, axis=0)
    train, test = (np.where(np.isnan(table), median, table) for table in (train, test))
    return (test - train.mean(axis=0)) / train.std(axis=0, ddof=1)


def vif(X):
    return np.diag(np.linalg.inv(np.corrcoef(X, rowvar=False)))


def pca(X):
    _, singular, components = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return singular**2 / (len(X) - 1), components
