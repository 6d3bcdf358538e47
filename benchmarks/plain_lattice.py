"""The 341 features of one window, written plainly with scikit-image and SciPy.

It is both the lattice's peer and, in the tests, its independent implementation. Gabor filters go
through the FFT, as `skimage.filters.gabor` takes seconds for each window.
"""

from collections import Counter
from functools import cache
from itertools import groupby, product

import numpy as np
from scipy import ndimage, signal, stats
from skimage.feature import graycomatrix, graycoprops
from skimage.filters import gabor_kernel

VECTORS = {
    "L5": [1, 4, 6, 4, 1],
    "E5": [-1, -2, 0, 2, 1],
    "S5": [-1, 0, 2, 0, -1],
    "W5": [-1, 2, 0, -2, 1],
    "R5": [1, -4, 6, -4, 1],
}
PROPERTIES = {
    "contrast": "contrast",
    "correlation": "correlation",
    "angular_second_moment": "ASM",
    "inverse_difference_moment": "homogeneity",
}
SMALLEST_ROTATION = np.array(
    [min(int((f"{code:08b}" * 2)[at : at + 8], 2) for at in range(8)) for code in range(256)]
)
kernel_of = cache(gabor_kernel)


def binned(window, bins):
    return np.minimum(bins * (window - window.min()) // np.ptp(window), bins - 1).astype(np.uint8)


def pairs(levels, bins):
    counts = graycomatrix(levels, [1], np.arange(4) * np.pi / 4, bins, symmetric=True)
    counts = counts.sum(axis=3, keepdims=True)
    found = {ours: graycoprops(counts, theirs).item() for ours, theirs in PROPERTIES.items()}
    return found | {"joint_entropy": stats.entropy(counts.ravel(), base=2)}, counts[..., 0, 0]


def runs(levels):
    offsets = range(1 - len(levels), len(levels))
    lines = [*levels, *levels.T, *(a.diagonal(k) for a in (levels, levels[::-1]) for k in offsets)]
    found = [(level + 1, len(list(run))) for line in lines for level, run in groupby(line.tolist())]
    i, j = np.array(found, float).T
    return {
        "short_run_emphasis": np.mean(j**-2),
        "long_run_emphasis": np.mean(j**2),
        "level_non_uniformity": sum(n**2 for n in Counter(i).values()) / len(i),
        "length_non_uniformity": sum(n**2 for n in Counter(j).values()) / len(j),
        "run_percentage": len(i) / (4 * levels.size),
        "low_level_emphasis": np.mean(i**-2),
        "high_level_emphasis": np.mean(i**2),
    }


def features(window, bins):
    x, levels, side = window.ravel(), binned(window, bins), len(window)
    p10, median, p90 = np.percentile(x, [10, 50, 90])
    histogram = {
        "mean": x.mean(),
        "variance": x.var(),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "median": median,
        "minimum": x.min(),
        "percentile_10": p10,
        "percentile_90": p90,
        "maximum": x.max(),
        "interquartile_range": stats.iqr(x),
        "mean_absolute_deviation": np.abs(x - x.mean()).mean(),
        "entropy": stats.entropy(np.bincount(levels.ravel()), base=2),
    }
    glcm, counts = pairs(levels, bins)
    total = np.add.outer(*[np.arange(1, bins + 1)] * 2)
    glcm["sum_average"] = np.average(total, weights=counts)
    glcm["cluster_shade"] = np.average((total - glcm["sum_average"]) ** 3, weights=counts)
    families = {"histogram": histogram, "glcm": glcm, "glrlm": runs(levels)}

    scales = (1, 2, 4)
    rises = [
        np.sqrt(sum(np.mean((a[r:] - a[:-r]) ** 2) for a in (window, window.T))) for r in scales
    ]
    gaps = [ndimage.morphological_gradient(window, 2 * r + 1)[r:-r, r:-r].mean() for r in scales]
    families["fractal"] = {
        name: 3 - stats.linregress(np.log(scales), np.log(each)).slope
        for name, each in {"variogram": rises, "minkowski": gaps}.items()
    }
    around = np.lib.stride_tricks.sliding_window_view(window, (3, 3)).reshape(-1, 9)
    codes = SMALLEST_ROTATION[(around >= around[:, 4:5]) @ [1, 2, 4, 128, 0, 8, 64, 32, 16]]
    families["lbp"] = {f"{each:08b}": np.mean(codes == each) for each in set(SMALLEST_ROTATION)}

    for a, b in product(VECTORS, repeat=2):
        response = ndimage.correlate(window, np.outer(VECTORS[a], VECTORS[b]))[2:-2, 2:-2]
        families[f"laws_{a}{b}"] = {
            "mean_absolute": np.abs(response).mean(),
            "maximum_absolute": np.abs(response).max(),
            "sd": response.std(),
            "skewness": stats.skew(response, axis=None),
            "kurtosis": stats.kurtosis(response, axis=None),
        }
        if a + b != "L5L5":
            families[f"glcm_laws_{a}{b}"] = pairs(binned(response, bins), bins)[0]
    for cycles, degrees in product((2, 3, 4, 6), (0, 45, 90, 135)):
        kernel = kernel_of(cycles / side, np.radians(degrees))
        padded = np.pad(window - x.mean(), [(n // 2, n // 2) for n in kernel.shape], mode="wrap")
        magnitude = np.abs(signal.fftconvolve(padded, kernel, mode="valid"))
        families[f"gabor_{cycles}_{degrees}"] = {"mean": magnitude.mean(), "sd": magnitude.std()}
    return {f"{family}_{name}": each[name] for family, each in families.items() for name in each}
