"""A study file as tests, one for each rule. The plugin imports this only when asked to."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pytest

from radcheck.audit.run import all_rules, examine
from radcheck.audit.settings.load_study import assemble
from radcheck.audit.settings.plan import load_plan
from radcheck.audit.settings.waivers import STALE
from radcheck.errors import AuditFailure, InputError, unexpected
from radcheck.project import project_defaults
from radcheck.report.forms.text import findings_text
from radcheck.report.model import Report
from radcheck.report.results.audits import as_report
from radcheck.report.terminal import paragraph


class StudyFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            self.defaults = project_defaults(self.path.parent)
            self.plan = load_plan(self.path, {}, self.defaults.settings)
            rules = all_rules(self.plan.rules)
        except InputError as error:
            raise self.CollectError(paragraph(str(error))) from None
        for rule in (*rules, STALE.id):
            yield RuleItem.from_parent(self, name=rule)

    @cached_property
    def report(self) -> Report | InputError:
        """The audit runs once in each process, when its first rule does."""
        try:
            result = examine(assemble(self.plan))
        except InputError as error:
            return error
        except Exception as error:
            if os.environ.get("RADCHECK_TRACEBACK"):
                raise
            # pytest's traceback would print the arguments of each call, cells included.
            return InputError(unexpected(error))
        return as_report(result, self.defaults.fail_on)


class RuleItem(pytest.Item):
    def runtest(self) -> None:
        assert isinstance(self.parent, StudyFile)
        if isinstance(report := self.parent.report, InputError):
            raise AuditFailure(paragraph(str(report)))
        if report.verdict and self.name == STALE.id:  # The last test, so that it fails once.
            raise AuditFailure(paragraph(report.verdict))
        own = [group for group in report.grouped() if group[0].rule == self.name]
        text = "\n\n".join(findings_text(report, group) for group in own)
        if any(report.is_failure(group[0]) for group in own):
            raise AuditFailure(text)
        if own:
            # On the report, where the plugin finds it even when another process ran the test.
            self.user_properties.append(("radcheck_findings", text))
        for waived in report.waived if not own else ():
            if waived.finding.rule == self.name:
                pytest.xfail(f"Waived. {paragraph(waived.reason, indent=0)}")
        for each in report.not_assessed:
            if each.rule == self.name:
                pytest.skip(
                    f"{'Partly' if each.partly else 'Not'} assessed. "
                    f"{paragraph(each.reason, indent=0)}"
                )

    def repr_failure(self, excinfo: Any, style: Any = None) -> Any:
        if isinstance(excinfo.value, AuditFailure):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"
