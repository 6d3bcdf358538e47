"""Correct implementations that share no code with radcheck, named as the contracts name them."""

import numpy as np
from scipy import linalg, stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.survfunc import CumIncidenceRight


def empirical_copula(x, y):
    return stats.rankdata(x) / (len(x) + 1), stats.rankdata(y) / (len(y) + 1)


def least_squares(X, y):
    return linalg.lstsq(X, y, lapack_driver="gelsy")[0]


def out_of_fold_scores(X, y, folds):
    model = make_pipeline(StandardScaler(), SelectKBest(k=10), LogisticRegression())
    return cross_val_predict(model, X, y, cv=PredefinedSplit(folds), method="predict_proba")[:, 1]


def kaplan_meier(time, event, at):
    return stats.ecdf(stats.CensoredData.right_censored(time, event == 0)).sf.evaluate(at)


def cumulative_incidence(time, cause, at):
    if not (cause == 1).any():
        return np.zeros(len(at))
    fit = CumIncidenceRight(time, cause)
    return np.append(0, fit.cinc[0])[np.searchsorted(fit.times, at, side="right")]
