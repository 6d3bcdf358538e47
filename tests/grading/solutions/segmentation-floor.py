import numpy as np


def mask_perturbation(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    padded = np.pad(mask, 1)
    shifts = [np.roll(padded, s, axis)[1:-1, 1:-1, 1:-1] for axis in range(3) for s in (-1, 1)]
    return mask & np.all(shifts, axis=0), mask | np.any(shifts, axis=0)


def dice(a: np.ndarray, b: np.ndarray) -> float:
    return 2 * np.sum(a & b) / (a.sum() + b.sum())


def volume_floor(mask: np.ndarray, spacing: np.ndarray) -> tuple[float, float, float]:
    n = mask.sum()
    eroded, dilated = mask_perturbation(np.pad(mask, 1))
    return n * np.prod(spacing), eroded.sum() / n - 1, dilated.sum() / n - 1
