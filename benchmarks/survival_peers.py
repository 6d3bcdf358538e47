"""The survival references beside their peers: `python benchmarks/survival_peers.py [ROWS ...]`.

Needs statsmodels, lifelines, scikit-survival and the PyPI package `survival`, and for Fine-Gray, R
with cmprsk. Each timing runs in a process of its own, on one thread, and leaves out the making of
its inputs. A peer that passes the time limit is reported as such.
"""

import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import time as clock
import warnings

from timing import ONE_THREAD, row, table

os.environ.update(ONE_THREAD | {"RAYON_NUM_THREADS": "1"})

import lifelines
import numpy as np
import pandas as pd
import survival as rust
from sksurv import compare, linear_model, metrics, nonparametric, util
from statsmodels.duration import hazard_regression, survfunc

from radcheck.reference import survival as ours
from radcheck.simulate.survival import proportional_hazards

TIME_LIMIT = 40
PEERS = ("statsmodels", "lifelines", "scikit-survival", "survival")
COEFFICIENTS = np.linspace(-0.4, 0.4, 10)


def data(rows, whole_days):
    time, event, X = proportional_hazards(rows, COEFFICIENTS, whole_days=whole_days, rng=1)
    cause = event * np.random.default_rng(2).integers(1, 3, rows)
    return time, event.astype(int), cause, X


def jobs(time, event, cause, X):
    group, risk = (X[:, 0] > 0).astype(int), X @ COEFFICIENTS
    frame = pd.DataFrame(X).add_prefix("x").assign(time=time, event=event)
    y, flags = util.Surv.from_arrays(event, time), event == 1
    states = pd.Categorical(cause)
    return {
        "Kaplan-Meier": {
            "radcheck": lambda: ours.kaplan_meier(time, event).se,
            "statsmodels": lambda: survfunc.SurvfuncRight(time, event).surv_prob_se,
            "lifelines": lambda: lifelines.KaplanMeierFitter().fit(time, event),
            "scikit-survival": lambda: nonparametric.kaplan_meier_estimator(
                flags, time, conf_type="log-log"
            ),
            "survival": lambda: rust.survfit(rust.Surv(time, event)),
        },
        "Log-rank": {
            "radcheck": lambda: ours.logrank(time, event, group).p,
            "statsmodels": lambda: survfunc.survdiff(time, event, group),
            "lifelines": lambda: lifelines.statistics.multivariate_logrank_test(time, group, event),
            "scikit-survival": lambda: compare.compare_survival(y, group),
            "survival": lambda: rust.survdiff(rust.Surv(time, event), group=group),
        },
        "Aalen-Johansen": {
            "radcheck": lambda: [ours.cumulative_incidence(time, cause).se],
            "statsmodels": lambda: survfunc.CumIncidenceRight(time, cause).cinc_se,
            "lifelines": lambda: lifelines.AalenJohansenFitter(seed=0).fit(time, cause, 1),
            "scikit-survival": lambda: nonparametric.cumulative_incidence_competing_risks(
                cause, time, conf_type="log-log"
            ),
            "survival": lambda: rust.survfit(rust.Surv(time, states)),
        },
        "Cox": {
            "radcheck": lambda: ours.cox(time, event, X).se,
            "statsmodels": lambda: hazard_regression.PHReg(time, X, event, ties="efron").fit().bse,
            "lifelines": lambda: lifelines.CoxPHFitter().fit(frame, "time", "event"),
            "scikit-survival": lambda: linear_model.CoxPHSurvivalAnalysis(ties="efron").fit(X, y),
            "survival": lambda: rust.coxph(rust.Surv(time, event), x=X),
        },
        "Concordance": {
            "radcheck": lambda: ours.concordance(time, event, risk).se,
            "lifelines": lambda: lifelines.utils.concordance_index(time, -risk, event),
            "scikit-survival": lambda: metrics.concordance_index_censored(flags, time, risk),
            "survival": lambda: rust.concordance(rust.Surv(time, event), scores=risk, reverse=True),
        },
    }


def measure(job, results):
    """The best of seven runs, or of half a second's worth if that is more. A slow job runs once."""
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (12 << 30, 12 << 30))
    warnings.simplefilter("ignore")
    times, spent = [], 0.0
    try:
        # A new process needs more than seven short runs to warm its caches.
        while spent < (4 if len(times) < 7 else 0.5):
            start = clock.perf_counter()
            job()
            times.append(clock.perf_counter() - start)
            spent += times[-1]
        results.put(1000 * min(times))
    except MemoryError:
        results.put("out of memory")
    except Exception as error:
        results.put(f"{type(error).__name__}: {error}"[:60])


def milliseconds(job):
    context = multiprocessing.get_context("fork")
    results = context.SimpleQueue()
    process = context.Process(target=measure, args=(job, results))
    process.start()
    process.join(TIME_LIMIT)
    stopped = f"over {TIME_LIMIT} s" if process.is_alive() else "crashed"
    process.kill()
    return stopped if results.empty() else results.get()


def against_python_peers(sizes):
    table("Statistic", "Rows", "Times", "radcheck (ms)", *PEERS, "Lead over the fastest")
    for rows in sizes:
        for kind in ("days", "continuous"):
            for name, each in jobs(*data(rows, kind == "days")).items():
                own = milliseconds(each["radcheck"])
                peers = [milliseconds(each[peer]) if peer in each else "" for peer in PEERS]
                fastest = min((t for t in peers if isinstance(t, float)), default=1000 * TIME_LIMIT)
                lead = f"{'over ' * (fastest == 1000 * TIME_LIMIT)}{fastest / own:.1f}x"
                row(name, f"{rows:,}", kind, own, *peers, lead)


def against_cmprsk():
    table("Fine-Gray", "radcheck (ms)", "cmprsk (ms)", "Lead")
    for rows in (10_000, 100_000, 1_000_000):
        time, _, cause, X = data(rows, whole_days=True)
        own = milliseconds(lambda: ours.fine_gray(time, cause, X).se)  # noqa: B023
        if rows > 10_000 or not shutil.which("Rscript"):
            row(f"{rows:,} rows", own, "", "")
            continue
        with tempfile.NamedTemporaryFile(suffix=".txt") as file:
            np.savetxt(file.name, np.column_stack([time, cause, X]))
            script = (
                "d <- as.matrix(read.table(commandArgs(TRUE)));"
                "cat(system.time(cmprsk::crr(d[, 1], d[, 2], d[, -(1:2)]))[['elapsed']])"
            )
            theirs = 1000 * float(subprocess.check_output(["Rscript", "-e", script, file.name]))
        row(f"{rows:,} rows", own, theirs, f"{theirs / own:.0f}x")


if __name__ == "__main__":
    against_python_peers([int(each) for each in sys.argv[1:]] or [210, 10_000, 1_000_000])
    if not sys.argv[1:]:
        against_cmprsk()
