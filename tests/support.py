"""Helpers that tests import."""

import json
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

PROJECT = Path(__file__).parents[1]
SHARED = PROJECT.parent / "shared"


def shared(relative):
    """A file of the outside material, which is read in place and never copied here."""
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


@cache
def shared_json(relative):
    return json.loads(shared(relative).read_text("utf-8"))


def r_case(name):
    """R's answer, the data it was computed from, and an assertion at its stated tolerance."""
    case = shared_json("answers/r/r_expected.json")["cases"][name]
    data = pd.read_csv(shared(f"answers/r/data/{case['dataset']}.csv"))

    def same(actual, expected):
        expected = np.array(expected, dtype=float)
        np.testing.assert_allclose(actual, expected, rtol=case["rtol"], atol=1e-12)

    return case["result"], data, same


def run(*arguments, cwd=None, module="radcheck", **environment):
    """Run a command as a user would, in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", module, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | {"PYTHONUTF8": "1"} | environment,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
