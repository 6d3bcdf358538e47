import numpy as np


def feature_variation(phantom, clinical, left, right):
    low, high = np.percentile(clinical, [5, 95], axis=0)
    iav = np.ptp(phantom, axis=0) / (high - low)
    iwv = np.median(np.abs(left - right), axis=0) / (high - low)
    return iav, iwv, np.hypot(iav, iwv)


def icc(first, second):
    n, difference = len(first), first - second
    rows = np.var(first + second, ddof=1) / 2
    columns = n * difference.mean() ** 2 / 2
    error = difference.var(ddof=1) / 2
    return (rows - error) / (rows + error + 2 * (columns - error) / n)
