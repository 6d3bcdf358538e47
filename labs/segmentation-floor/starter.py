"""The segmentation-floor lab. Read handout.md, fill this in, and run `radcheck lab check`."""

import numpy as np


def mask_perturbation(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the mask eroded and the mask dilated, by the six face neighbours."""
    raise NotImplementedError("tasks 1 and 2: write mask_perturbation")


def dice(a: np.ndarray, b: np.ndarray) -> float:
    """Return the Dice overlap of two boolean masks."""
    raise NotImplementedError("task 3: write dice")


def volume_floor(mask: np.ndarray, spacing: np.ndarray) -> tuple[float, float, float]:
    """Return the volume, and its relative changes under one erosion and one dilation."""
    raise NotImplementedError("task 4: write volume_floor")
