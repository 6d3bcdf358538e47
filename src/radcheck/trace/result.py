"""What tracing found."""

from __future__ import annotations

from dataclasses import dataclass

from radcheck.findings import AuditResult


@dataclass(frozen=True, repr=False)
class TraceResult(AuditResult):
    """`rows` counts those that were scored."""

    scores: int = 0
    reruns: str | None = None
    """What reruns showed, if it is no finding."""
    failure: str | None = None
    """The script's own error, or that it ran out of time. The findings are those until then."""

    @property
    def was_assessed(self) -> bool:
        return bool(self.findings or self.passed)

    def __repr__(self) -> str:
        lines = [f"Trace of {self.source}: {len(self.findings)} findings"]
        lines += [f"  failed: {self.failure}"] * bool(self.failure)
        return "\n".join([*lines, *super().__repr__().splitlines()[1:]])
