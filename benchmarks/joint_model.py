"""Does the joint model recover α with honest intervals? `python benchmarks/joint_model.py`."""

import numpy as np
from timing import row, table

from radcheck.reference.longitudinal import joint_model
from radcheck.reference.survival import cox
from radcheck.simulate.longitudinal import marker_and_survival

STUDIES = 300


def last_value_carried_forward(time, event, X, patient, visit_time, y):
    stop = np.minimum(visit_time + 1, time[patient])
    failed = event[patient] & (stop == time[patient])
    fit = cox(stop, failed, np.column_stack([y, X[patient]]), entry=visit_time)
    return fit.coef[0], fit.se[0]


def jointly(**study):
    alpha = joint_model(**study).alpha()
    return alpha.value, alpha.se


if __name__ == "__main__":
    table("Model", "True α", "Mean estimate", "SD", "Mean error", f"95% coverage of {STUDIES}")
    for alpha in (1.0, 0.0):
        studies = [marker_and_survival(alpha=alpha, rng=seed) for seed in range(STUDIES)]
        for name, fit in {"Joint": jointly, "Last value": last_value_carried_forward}.items():
            estimate, se = np.transpose([fit(**study) for study in studies])
            covered = np.mean(np.abs(estimate - alpha) <= 1.96 * se)
            row(name, alpha, estimate.mean(), estimate.std(ddof=1), se.mean(), f"{covered:.1%}")
