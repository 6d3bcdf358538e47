"""Repeated measurements: growth laws, mixed models, and their link to survival."""

from radcheck.reference.longitudinal.growth import (
    DoublingTime,
    GrowthFit,
    doubling_time,
    fit_growth,
    growth_curve,
)
from radcheck.reference.longitudinal.joint import JointModel, joint_model
from radcheck.reference.longitudinal.mixed import MixedModel, random_slopes

__all__ = [
    "DoublingTime",
    "GrowthFit",
    "JointModel",
    "MixedModel",
    "doubling_time",
    "fit_growth",
    "growth_curve",
    "joint_model",
    "random_slopes",
]
