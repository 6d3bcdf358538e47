"""lifelines, as in `radcheck verify cox radcheck.adapters.lifelines:cox`."""

from typing import Any

import numpy as np
import pandas as pd

from radcheck.extras import require
from radcheck.reference.arrays import Floats, Integers

lifelines = require("lifelines")


def kaplan_meier(time: Floats, event: Integers, at: Floats) -> Any:
    return lifelines.KaplanMeierFitter().fit(time, event).survival_function_at_times(at)


def cumulative_incidence(time: Floats, cause: Integers, at: Floats) -> Any:
    fitter = lifelines.AalenJohansenFitter(calculate_variance=False, seed=0)
    return fitter.fit(time, cause, event_of_interest=1).predict(at)


def logrank(time: Floats, event: Integers, group: Integers, **options: Any) -> Any:
    test = lifelines.statistics.multivariate_logrank_test(time, group, event, **options)
    return test.test_statistic


def logrank_peto(time: Floats, event: Integers, group: Integers) -> Any:
    return logrank(time, event, group, weightings="fleming-harrington", p=1, q=0)


def cox(
    time: Floats, event: Integers, X: Floats, entry: Floats | None = None, **options: Any
) -> Any:
    data = pd.DataFrame(X).add_prefix("x").assign(time=time, event=event)
    if entry is not None:
        data, options = data.assign(entry=entry), options | {"entry_col": "entry"}
    # By default it stops at about four digits, which the contract could not tell from a mistake.
    precise = {"precision": 1e-10, "r_precision": 1e-14}
    fit = lifelines.CoxPHFitter().fit(data, "time", "event", fit_options=precise, **options)
    return np.array([fit.params_, fit.standard_errors_])


def cox_robust(time: Floats, event: Integers, X: Floats) -> Any:
    return cox(time, event, X, robust=True)


def concordance(time: Floats, event: Integers, risk: Floats) -> Any:
    """Needs the option `higher=survival`: lifelines expects a predicted time, not a risk."""
    return lifelines.utils.concordance_index(time, risk, event)
