"""Pieces of submissions to the competing-risks lab."""

import json
import textwrap

SURVIVAL = """
import numpy as np

def kaplan_meier(time, event, at):
    survival = np.ones(len(at))
    for t in np.unique(time):
        survival[at >= t] *= 1 - event[time == t].sum() / (time >= t).sum()
    return survival
"""
INCIDENCE = """
import numpy as np

def cumulative_incidence(time, cause, at):
    free, incidence = 1.0, np.zeros(len(at))
    for t in np.unique(time):
        now, at_risk = cause[time == t], (time >= t).sum()
        incidence[at >= t] += free * (now == 1).sum() / at_risk
        free *= 1 - (now > 0).sum() / at_risk
    return incidence
"""
RIGHT = SURVIVAL + INCIDENCE
ONE_MINUS_KM = (
    SURVIVAL
    + "def cumulative_incidence(time, cause, at): return 1 - kaplan_meier(time, cause == 1, at)"
)


def survival_that_first(code):
    """A right solution, whose kaplan_meier runs `code` before anything else."""
    head = "def kaplan_meier(time, event, at):\n"
    return RIGHT.replace(head, head + textwrap.indent(textwrap.dedent(code), "    ") + "\n")


def notebook(*cells):
    cells = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Notes"}, *cells]})
