"""Time-to-event statistics that follow R's `survival` and `cmprsk`.

A row is at risk over (entry, exit]. Events are 0/1 or booleans; causes are 0 for censored and
1..k otherwise. Curves are right-continuous and stay flat after the last time.
"""

from radcheck.reference.survival.incidence import (
    CumulativeIncidence,
    constant_hazard_incidence,
    cumulative_incidence,
)
from radcheck.reference.survival.product_limit import KaplanMeier, kaplan_meier

__all__ = [
    "CumulativeIncidence",
    "KaplanMeier",
    "constant_hazard_incidence",
    "cumulative_incidence",
    "kaplan_meier",
]
