"""The nifti-geometry lab. Read handout.md, fill in the functions, and run `radcheck lab check`."""

import numpy as np


def nifti_header(header: np.ndarray) -> tuple[float, ...]:
    """Return (nx, ny, nz, dx, dy, dz, datatype, slope, intercept), with the spacing in mm.
    `header` is 348 bytes, as uint8."""
    raise NotImplementedError("tasks 1 and 2: write nifti_header")


def morphometry(mask: np.ndarray, spacing: np.ndarray) -> tuple[float, float, float]:
    """Return the volume, the area of the exposed voxel faces, and the sphericity."""
    raise NotImplementedError("tasks 3 and 4: write morphometry")
