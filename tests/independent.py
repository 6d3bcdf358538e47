"""Correct implementations that share no code with radcheck, named as the contracts name them."""

import numpy as np
import pandas as pd
from scipy import linalg, optimize, special, stats
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, survdiff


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


def logrank(time, event, group):
    return survdiff(time, event, group)[0]


def cox(time, event, X):
    fit = PHReg(time, X, event, ties="efron").fit()
    return fit.params, fit.bse


def concordance(time, event, risk):
    from lifelines.utils import concordance_index

    return concordance_index(time, -risk, event)


def fine_gray(time, cause, X):
    censoring = stats.ecdf(stats.CensoredData.right_censored(time, cause > 0)).sf
    G, failed = censoring.evaluate(time - 1e-9), cause == 1
    weights = np.where(time >= time[failed, None], 1, (cause > 1) * G[failed, None] / G)

    def loss(beta):
        return (
            special.logsumexp(X @ beta + 0 * weights, b=weights, axis=1) - X[failed] @ beta
        ).sum()

    return optimize.minimize(loss, np.zeros(X.shape[1]), jac="3-point", tol=1e-9).x


def landmark(time, event, exposed_at, at):
    patients = pd.DataFrame({"time": time - at, "event": event, "exposed": 1 * (exposed_at <= at)})
    return patients.query("time > 0").reindex(patients.index).T


def endpoint(event_days, contact_days, minimum):
    first, last = pd.DataFrame(event_days).min(axis=1), pd.DataFrame(contact_days).max(axis=1)
    time = first.fillna(last)
    return time.where(time >= minimum), first.notna().astype(float).where(time >= minimum)


def growth_fit(time, volume):
    line = stats.linregress(time, np.log(volume))
    return np.exp(line.intercept), line.slope
