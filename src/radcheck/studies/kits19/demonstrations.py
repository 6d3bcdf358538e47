"""The chapter's formulas and simulations, which need no cohort."""

import numpy as np
from scipy.stats import linregress

from radcheck.reference.arrays import Floats, standardised
from radcheck.reference.flexibility import BiasVariance, bias_variance, polynomial
from radcheck.reference.leakage import LeakageExperiment
from radcheck.reference.linear import singular_spectrum
from radcheck.reference.longitudinal import doubling_time, growth_curve, random_slopes
from radcheck.reference.noise import Gaussian, Poisson, Rician
from radcheck.reference.study_design import distance_concentration, effective_sample_size
from radcheck.reference.survival import (
    constant_hazard_incidence,
    cox,
    cumulative_incidence,
    kaplan_meier,
    landmark,
)
from radcheck.reference.utility import predictive_values
from radcheck.simulate.longitudinal import log_volumes
from radcheck.simulate.survival import competing_risks, immortal_time
from radcheck.studies.kits19.cohort import Figures

_YEARS = (1, 2, 3, 5, 8)
_HAZARDS = (0.06, 0.20)


def formulas() -> Figures:
    figures = {"effective_n.example": effective_sample_size([100] * 200, 0.8)}
    for name, prevalence in {
        "p05": 0.05,
        "p10": 0.1,
        "p20": 0.2,
        "p50": 0.5,
        "p914": 0.914,
    }.items():
        values = predictive_values(0.8, 0.8, prevalence)
        figures |= {
            f"predictive_value.{name}.{each}": float(value) for each, value in vars(values).items()
        }
    common, rare = figures["predictive_value.p914.ppv"], figures["predictive_value.p05.ppv"]
    figures["predictive_value.ppv_fold_range"] = common / rare
    figures["predictive_value.example_numerator"] = 0.8 * 0.914
    figures["predictive_value.example_denominator"] = 0.8 * 0.914 / common
    figures |= {
        f"true_incidence.year{t}": float(constant_hazard_incidence(t, _HAZARDS)) for t in _YEARS
    }

    start, capacity, rate = 8, 500, np.log(2) / 500
    gompertz_rate = rate / np.log(capacity / start)
    for year in (1, 2, 3, 5, 10):
        days, key = 365.25 * year, f"growth.year{year}"
        figures[f"{key}.exponential"] = float(growth_curve("exponential", days, start, rate))
        figures[f"{key}.logistic"] = float(growth_curve("logistic", days, start, rate, capacity))
        figures[f"{key}.gompertz"] = float(
            growth_curve("gompertz", days, start, gompertz_rate, capacity)
        )
    two_scans = doubling_time(8, 12, 365, relative_sd=0.25)
    return figures | {
        "growth.k": rate,
        **{f"growth.diameter_{volume}": np.cbrt(6 * volume / np.pi) for volume in (8, 64)},
        "growth.logistic_inflection_day": np.log(capacity / start - 1) / rate,
        "growth.gompertz_inflection_day": np.log(np.log(capacity / start)) / gompertz_rate,
        "growth.two_scan_k": two_scans.rate,
        "growth.two_scan_doubling_days": two_scans.value,
    }


def leakage(result: LeakageExperiment) -> Figures:
    return {
        f"sim_leakage.{name}_{summary}": value
        for name, aucs in {"leaky": result.leaky_pooled, "nested": result.nested_pooled}.items()
        for summary, value in {
            "mean": aucs.mean(),
            "sd": aucs.std(ddof=1),
            "min": aucs.min(),
            "max": aucs.max(),
        }.items()
    }


def _wave(x: Floats) -> Floats:
    return np.sin(2 * np.pi * x)


def polynomial_fits(seed: int) -> dict[int, BiasVariance]:
    return {
        degree: bias_variance(polynomial(degree), _wave, n=45, noise_sd=0.3, rng=seed)
        for degree in (1, 2, 3, 4, 6, 9, 12, 14)
    }


def flexibility(fits: dict[int, BiasVariance]) -> Figures:
    return {
        f"sim_bias_variance.{name}_{degree}": value
        for degree, fit in fits.items()
        for name, value in {
            "train": fit.training_error,
            "bias2": fit.bias_squared,
            "variance": fit.variance,
        }.items()
    }


def measurement(rng: np.random.Generator) -> Figures:
    signal = np.full(20_000, 25.0)
    images = {
        "gaussian": Gaussian(5).sample(signal, rng=rng),
        "poisson": Poisson().sample(signal, rng=rng),
        "rician25": Rician(5).sample(signal, rng=rng),
        "rician0": Rician(5).sample(0 * signal, rng=rng),
    }
    figures: Figures = {}
    for name, image in images.items():
        figures |= {
            f"sim_noise.{name}_mean": image.mean(),
            f"sim_noise.{name}_sd": image.std(ddof=1),
        }

    size = rng.normal(4, 1.2, 120)
    shapes = np.column_stack([size**3, size**2, size, 1.7 * size]) + rng.normal(0, 0.001, (120, 4))
    spectrum = singular_spectrum(
        standardised("X", np.hstack([shapes, rng.normal([60, 29], [11, 5], (120, 2))]))
    )
    figures |= {f"sim_conditioning.sv{at}": value for at, value in enumerate(spectrum, start=1)}
    figures["sim_conditioning.kappa"] = spectrum[0] / spectrum[-1]

    for p in (2, 3, 5, 10, 20, 50, 100, 200, 400):
        distances = distance_concentration(rng.random((400, p)))
        figures[f"sim_distance.min_over_max_{p}"] = distances.nearest_over_farthest
        figures[f"sim_distance.cv_{p}"] = distances.relative_spread

    rates = (np.log(12 / 8) + rng.normal(0, 0.25 * np.sqrt(2), 20_000)) / 365
    lower, upper = np.quantile(np.log(2) / rates[rates > 0], [0.025, 0.975])
    return figures | {
        "sim_doubling.p_shrink": np.mean(rates <= 0),
        "sim_doubling.lower": lower,
        "sim_doubling.upper": upper,
    }


def follow_up(rng: np.random.Generator) -> Figures:
    time, event, exposed_at = immortal_time(rng=rng)
    rows = landmark(time, event, exposed_at, 0.5)
    figures: Figures = {}
    fits = {
        "naive": cox(time, event, exposed_at > 0),
        "landmark": cox(rows.time, rows.event, rows.exposed),
    }
    for name, fit in fits.items():
        ratio, key = fit.hazard_ratio(), f"sim_immortal.{name}"
        figures |= {
            f"{key}_hr": ratio.value,
            f"{key}_lower": ratio.lower,
            f"{key}_upper": ratio.upper,
        }

    time, cause = competing_risks(4000, _HAZARDS, rng=rng)
    incidence, survival = cumulative_incidence(time, cause), kaplan_meier(time, cause == 1)
    for code, name in enumerate(("censored", "cause1", "cause2")):
        figures[f"sim_competing.{name}"] = (cause == code).sum()
    for year in _YEARS:
        naive, truth = (
            float(1 - survival.at(year)),
            float(constant_hazard_incidence(year, _HAZARDS)),
        )
        figures[f"sim_competing.aj_{year}"] = float(incidence.at(year))
        figures[f"sim_competing.one_minus_km_{year}"] = naive
        figures[f"sim_competing.excess_pct_{year}"] = 100 * (naive / truth - 1)

    patient, years, y = log_volumes(rng=rng)
    mixed, pooled = random_slopes(patient, years, y), linregress(years, y)
    return figures | {
        "sim_mixed.mixed_slope": mixed.fixed[1],
        "sim_mixed.mixed_se": mixed.se[1],
        "sim_mixed.pooled_slope": float(pooled.slope),
        "sim_mixed.pooled_se": float(pooled.stderr),
        "sim_mixed.se_ratio": pooled.stderr / mixed.se[1],
    }
