"""What tracing found."""

from __future__ import annotations

from dataclasses import dataclass

from radcheck.findings import AuditResult


@dataclass(frozen=True)
class ScoreVerdict:
    """The scores that one line of the script computed, such as one for each fold."""

    file: str
    line: int
    cell: int | None
    """In a notebook."""
    metric: str
    count: int
    verdict: str
    """One of: passed, leak, possible leak, waived, not assessed, training score, no model."""
    rules: tuple[str, ...] = ()
    reason: str = ""
    """If it was not assessed: where radcheck lost sight of it, and what to do."""


@dataclass(frozen=True, repr=False)
class TraceResult(AuditResult):
    """`rows` counts those that were scored."""

    scores: int = 0
    reruns: str | None = None
    """What reruns showed, if it is no finding."""
    failure: str | None = None
    """The script's own error, or that it ran out of time. The findings are those until then."""
    verdicts: tuple[ScoreVerdict, ...] = ()
    raw_data: tuple[str, ...] = ()
    """The files that were taken as measured. Whatever was done to them earlier is out of sight."""

    @property
    def was_assessed(self) -> bool:
        return bool(self.findings or self.passed or self.waived)

    @property
    def cannot_judge(self) -> str:
        """Why the trace saw too little to pass, or "" if it saw enough."""
        lost = (each.reason for each in self.verdicts if each.verdict == "not assessed")
        nothing = "" if self.was_assessed else self.not_assessed[0].reason
        return self.failure or next(lost, nothing)

    def __repr__(self) -> str:
        lines = [f"Trace of {self.source}: {len(self.findings)} findings"]
        lines += [f"  failed: {self.failure}"] * bool(self.failure)
        return "\n".join([*lines, *super().__repr__().splitlines()[1:]])
