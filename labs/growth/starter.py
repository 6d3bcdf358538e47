"""The growth lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def exponential_fit(time: np.ndarray, volume: np.ndarray) -> tuple[float, float]:
    """Return (V0, rate) for dV/dt = kV, by least squares on ln V."""
    raise NotImplementedError("task 1: write exponential_fit")


def logistic_fit(time: np.ndarray, volume: np.ndarray) -> tuple[float, float, float]:
    """Return (V0, rate, capacity) for dV/dt = kV(1 - V/K), by least squares on ln V."""
    raise NotImplementedError("task 2: write logistic_fit")


def gompertz_fit(time: np.ndarray, volume: np.ndarray) -> tuple[float, float, float]:
    """Return (V0, rate, capacity) for dV/dt = kV ln(K/V), by least squares on ln V."""
    raise NotImplementedError("task 3: write gompertz_fit")
