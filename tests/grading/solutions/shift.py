import numpy as np
import pandas as pd


def smd(a, b):
    return (a.mean() - b.mean()) / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)


def ks_distance(a, b):
    return max(abs(np.mean(a <= x) - np.mean(b <= x)) for x in np.union1d(a, b))


def harmonise(train, train_site, test, test_site):
    sites = pd.DataFrame(train).groupby(train_site)
    return (test - sites.mean().loc[test_site].to_numpy()) / sites.std().loc[test_site].to_numpy()
