"""Collect study files on request, and print lab scores when pytest ends.

This loads in every project that has radcheck installed, so it imports next to nothing.
"""

from collections.abc import Generator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from radcheck.report.terminal import score_table


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "collect study.toml and *.study.toml as tests, one for each rule"
    parser.getgroup("radcheck").addoption("--radcheck", action="store_true", help=text)
    parser.addini("radcheck", text, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.name != "study.toml" and not file_path.name.endswith(".study.toml"):
        return None
    config = parent.config
    if not (
        config.option.radcheck or config.getini("radcheck") or parent.session.isinitpath(file_path)
    ):
        return None
    from radcheck.pytest_studies import StudyFile

    return StudyFile.from_parent(parent, path=file_path)


# Outermost wrapper, so that this comes after pytest's own list of failures.
@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_terminal_summary(terminalreporter: Any) -> Generator[None, None, None]:
    yield

    def recorded(key: str) -> list[Any]:
        return [
            value
            for outcome in ("passed", "failed", "skipped")
            for report in terminalreporter.stats.get(outcome, [])
            for name, value in getattr(report, "user_properties", [])
            if name == key
        ]

    if findings := recorded("radcheck_findings"):
        terminalreporter.section("radcheck findings that do not fail")
        terminalreporter.write_line("\n\n".join(sorted(findings, reverse=True)))
    for (lab, max_score), tasks in groupby(
        sorted(map(tuple, recorded("radcheck_score"))), lambda row: row[:2]
    ):
        terminalreporter.write_line(
            "\n" + score_table(lab, [t[3:] for t in tasks], max_score) + "\n"
        )
