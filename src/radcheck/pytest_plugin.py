"""Print lab scores when pytest ends. This loads in every project, so it imports next to nothing."""

from collections.abc import Generator
from itertools import groupby
from typing import Any

import pytest

from radcheck.report.terminal import score_table


# Outermost wrapper, so that the score comes after pytest's own list of failures.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter: Any) -> Generator[None, None, None]:
    yield
    rows = sorted(
        tuple(value)
        for outcome in ("passed", "failed")
        for report in terminalreporter.stats.get(outcome, [])
        for name, value in getattr(report, "user_properties", [])
        if name == "radcheck_score"
    )
    for (lab, max_score), tasks in groupby(rows, lambda row: row[:2]):
        terminalreporter.write_line(
            "\n" + score_table(lab, [t[3:] for t in tasks], max_score) + "\n"
        )
