import numpy as np
from scipy.stats import rankdata


def auc(y, scores):
    cases, controls = np.sum(y == 1), np.sum(y == 0)
    return float((rankdata(scores)[y == 1].sum() - cases * (cases + 1) / 2) / (cases * controls))


def average_precision(y, scores):
    return float(np.mean([y[scores >= score].mean() for score in scores[y == 1]]))


def brier(y, p):
    score = np.mean((p - y) ** 2)
    return score, 1 - score / np.var(y)


def net_benefit(y, p, thresholds):
    worth = np.where(y == 1, 1, -(thresholds / (1 - thresholds))[:, None])
    benefit = (worth * (p >= thresholds[:, None])).mean(axis=1)
    return benefit, benefit > np.maximum(worth.mean(axis=1), 0) + 1e-9
