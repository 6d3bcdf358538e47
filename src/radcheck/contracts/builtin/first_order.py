"""The first four moments of a region's intensities, wherever in it they lie."""

import numpy as np

from radcheck.contracts.contract import Call, Case, Contract, mistakes
from radcheck.contracts.drawing import one_of, rows, whole
from radcheck.contracts.judging import agrees_with, unchanged_by
from radcheck.reference.arrays import Flags, Floats
from radcheck.reference.imaging.intensity import first_order

Answer = tuple[float, float, float, float]


def oracle(image: Floats, mask: Flags) -> Answer:
    """As the IBSI defines them (Zwanenburg et al. 2020): moments have divisor n, the kurtosis is
    the excess over 3, and a flat region has skewness and kurtosis 0."""
    values = [float(image[at]) for at in np.ndindex(mask.shape) if mask[at]]
    mean = sum(values) / len(values)
    m2, m3, m4 = (sum((x - mean) ** k for x in values) / len(values) for k in (2, 3, 4))
    if min(values) == max(values):
        return mean, 0, 0, 0
    return mean, m2, m3 / m2**1.5, m4 / m2**2 - 3


def reference(image: Floats, mask: Flags) -> Answer:
    found = first_order(image[mask])
    return found["mean"], found["variance"], found["skewness"], found["kurtosis"]


def sample_variance(image: Floats, mask: Flags) -> Answer:
    """The variance has divisor n - 1, as in pandas and R. The IBSI's has divisor n."""
    mean, variance, skewness, kurtosis = reference(image, mask)
    return mean, variance * mask.sum() / max(mask.sum() - 1, 1), skewness, kurtosis


def sd_for_variance(image: Floats, mask: Flags) -> Answer:
    """The second value is the standard deviation, and not its square."""
    mean, variance, skewness, kurtosis = reference(image, mask)
    return mean, variance**0.5, skewness, kurtosis


def kurtosis_not_excess(image: Floats, mask: Flags) -> Answer:
    """A normal's kurtosis of 3 is not subtracted. PyRadiomics leaves it in; the IBSI does not."""
    mean, variance, skewness, kurtosis = reference(image, mask)
    return mean, variance, skewness, kurtosis + 3 if variance else 0


def background_counted(image: Floats, mask: Flags) -> Answer:
    """The image is multiplied by the mask, so all that is outside counts as intensity 0."""
    return reference(image * mask, np.ones_like(mask))


def zero_taken_for_background(image: Floats, mask: Flags) -> Answer:
    """Voxels of intensity 0 are dropped with the background. In CT, 0 is water."""
    kept = mask & (image != 0)
    return reference(image, kept) if kept.any() else (np.nan,) * 4


def flat_region_undefined(image: Floats, mask: Flags) -> Answer:
    """A variance of 0 is divided by. A flat region has skewness and kurtosis 0 by convention."""
    answer = reference(image, mask)
    return answer if answer[1] else (answer[0], 0, np.nan, np.nan)


def _arguments(case: Case) -> Call:
    image = np.array([case["top"], case["bottom"]], float)
    mask = np.ones(image.shape, bool)
    mask[1] = case.get("inside", True)
    return (image[:, None], mask[:, None]) if case.get("solid") else (image, mask)


def contract() -> Contract:
    whole_image = rows(2, 5, top=whole(1, 20), bottom=whole(1, 60))
    masked = rows(2, 5, top=one_of(0, 1, -4, 9, 30), bottom=whole(-9, 40), inside=one_of(0, 1))
    is_right = agrees_with(oracle, _arguments)
    return Contract(
        name="first-order",
        parameters=("image", "mask"),
        returns="(mean, variance, skewness, kurtosis)",
        conventions=(
            "`image` and the boolean `mask` have one shape, 2D or 3D, and the region is not empty. "
            "With central moments m of divisor n, the variance is m2, the skewness m3/m2^1.5 and "
            "the kurtosis m4/m2² - 3. A flat region has skewness and kurtosis 0."
        ),
        shape=lambda image, mask: (4,),
        required=2,
        reference=reference,
        oracle=oracle,
        properties=[
            is_right(
                "moments",
                "Moments have divisor n, and the kurtosis is the excess over 3.",
                whole_image,
                examples=[{"top": [1, 1], "bottom": [2, 8]}],
                draws=15,
            ),
            is_right(
                "region",
                "Every voxel of the region counts and no other does, even if it is flat.",
                masked,
                examples=[
                    {"top": [0, -4, 9], "bottom": [2, 40, 7], "inside": [1, 0, 0], "solid": True},
                    {"top": [5, 5], "bottom": [5, 8], "inside": [1, 0]},
                ],
                draws=15,
            ),
            unchanged_by(
                "arrangement",
                "Where a voxel lies does not matter.",
                masked,
                _arguments,
                lambda *both: tuple(np.roll(each, 1).T for each in both),
            ),
        ],
        mistakes=mistakes(
            sample_variance,
            sd_for_variance,
            kurtosis_not_excess,
            background_counted,
            zero_taken_for_background,
            flat_region_undefined,
        ),
        shrink_budget=60,
    )
