"""The study's plots."""

from matplotlib.figure import Figure

from radcheck import plots
from radcheck.reference.agreement import bland_altman
from radcheck.reference.calibration import calibration
from radcheck.reference.discrimination import operating_points
from radcheck.reference.flexibility import BiasVariance
from radcheck.reference.leakage import LeakageExperiment
from radcheck.reference.survival import adjustment_ladder, kaplan_meier
from radcheck.reference.utility import net_benefit
from radcheck.studies.kits19.cohort import NINE, Cohort
from radcheck.studies.kits19.describing import shifts
from radcheck.studies.kits19.validating import CrossValidation


def draw(
    cohort: Cohort,
    validated: CrossValidation,
    leakage: LeakageExperiment,
    fits: dict[int, BiasVariance],
) -> dict[str, Figure]:
    patients, y, risks = cohort.patients, validated.logistic.y, validated.logistic.predictions
    sizes, outcome = (
        (patients["size"], patients["pathologic_size"]),
        (patients["years"], patients["dead"]),
    )
    operations = {
        name: patients[patients["radical"] == at] for at, name in enumerate(("partial", "radical"))
    }
    drawn = {
        "bland-altman": plots.bland_altman(bland_altman(*sizes), unit="cm"),
        "copula": plots.copula(*sizes, names=("CT size", "pathology size")),
        "shift": plots.shift(shifts(cohort)),
        "spectrum": plots.spectrum(cohort.development[NINE]),
        "finding-benign-masses": plots.roc_and_precision_recall(
            {name: operating_points(1 - y, -risk) for name, risk in risks.items()}
        ),
        "calibration": plots.calibration_curve(calibration(y, risks["full"], bins=5)),
        "decision-curve": plots.decision_curve(
            net_benefit(y, risks["full"], [t / 200 for t in range(100, 199)])
        ),
        "survival": plots.survival_curves(
            {name: kaplan_meier(rows["years"], rows["dead"]) for name, rows in operations.items()},
            time_label="years after surgery",
        ),
        "adjustment": plots.forest(
            adjustment_ladder(*outcome, patients, "radical", ["log_size", ["age", "male"], "m1"])
        ),
    }
    source = (
        "Synthetic cohort" if cohort.is_synthetic else "KiTS19 (Heller et al., CC BY-NC-SA 4.0)"
    )
    for figure in drawn.values():
        figure.suptitle(source, fontsize="small", color="grey")
    simulated = plots.bias_variance(fits)
    simulated.suptitle("Synthetic data", fontsize="small", color="grey")
    return drawn | {"leakage": plots.leakage_histogram(leakage), "bias-variance": simulated}
