"""Collect study files on request, and print lab scores when pytest ends.

This loads in every project that has radcheck installed, so it imports next to nothing.
"""

from collections.abc import Generator
from itertools import groupby
from pathlib import Path
from typing import Any

import pytest

from radcheck.errors import RadcheckError
from radcheck.report.terminal import score_table


def pytest_addoption(parser: pytest.Parser) -> None:
    text = "collect study.toml and *.study.toml as tests, one for each rule"
    parser.getgroup("radcheck").addoption("--radcheck", action="store_true", help=text)
    parser.addini("radcheck", text, type="bool", default=False)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if file_path.suffix != ".toml" or file_path.name in ("pyproject.toml", "lab.toml"):
        return None
    asked = parent.config.option.radcheck or parent.config.getini("radcheck")
    is_a_study = f".{file_path.name}".endswith(".study.toml")
    if asked and not is_a_study:
        from radcheck.project import project_defaults

        named = project_defaults(file_path.parent).study
        is_a_study = named is not None and named.resolve() == file_path.resolve()
    if sum(map(bool, (asked, is_a_study, parent.session.isinitpath(file_path)))) < 2:
        return None
    from radcheck.pytest_studies import StudyFile

    return StudyFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
    report = yield
    if call.excinfo and call.excinfo.errisinstance(RadcheckError):
        # pytest would print the test's arguments, which are patients' rows.
        for entry in getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", ()):
            entry.reprfuncargs = None
    return report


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
