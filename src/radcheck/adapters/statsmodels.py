"""statsmodels, as in `radcheck verify cox radcheck.adapters.statsmodels:cox`."""

from typing import Any

import numpy as np
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight, survdiff

from radcheck.reference.arrays import Floats, Integers


def _steps(times: Floats, curve: Floats, at: Floats, start: float) -> Floats:
    return np.append(start, curve)[np.searchsorted(times, at, side="right")]


def kaplan_meier(time: Floats, event: Integers, at: Floats) -> Floats:
    fit = SurvfuncRight(time, event)
    return _steps(fit.surv_times, fit.surv_prob, at, 1.0)


def cumulative_incidence(time: Floats, cause: Integers, at: Floats) -> Floats:
    fit = CumIncidenceRight(time, cause)
    # With no events there is no curve for any cause.
    return _steps(fit.times, fit.cinc[0], at, 0.0) if fit.cinc else np.zeros(len(at))


def logrank(time: Floats, event: Integers, group: Integers) -> Any:
    return survdiff(time, event, group)[0]


def logrank_peto(time: Floats, event: Integers, group: Integers) -> Any:
    return survdiff(time, event, group, weight_type="fh", fh_p=1)[0]


def cox(time: Floats, event: Integers, X: Floats, entry: Floats | None = None) -> Any:
    """Needs the option `ties=breslow`, which is statsmodels' default."""
    fit = PHReg(time, X, event, entry=entry).fit()
    return fit.params, fit.bse


def cox_efron(time: Floats, event: Integers, X: Floats) -> Any:
    fit = PHReg(time, X, event, ties="efron").fit()
    return fit.params, fit.bse


def cox_robust(time: Floats, event: Integers, X: Floats) -> Any:
    fit = PHReg(time, X, event, ties="efron").fit(groups=np.arange(len(time)))
    return fit.params, fit.bse
