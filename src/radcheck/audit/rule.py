"""What a rule is, and what it is given to look at."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from radcheck.findings import Severity
from radcheck.records import Column, Table

if TYPE_CHECKING:
    from pandera.pandas import DataFrameSchema


@dataclass(frozen=True)
class Study:
    """A table, the roles of its columns, and what its owner has already declared about it."""

    table: Table
    id: Column | None = None
    outcome: Column | None = None
    schema: DataFrameSchema | None = None

    def undeclared(self, rule: str) -> list[Column]:
        """The columns that a rule has yet to examine. The id is never one, so is never quoted."""
        return [
            column
            for column in self.table
            if column is not self.id and not self.declares(rule, column)
        ]

    def declares(self, rule: str, column: Column) -> bool:
        return (rule, column.name) in self._declarations

    @cached_property
    def _declarations(self) -> set[tuple[str, str]]:
        if self.schema is None:
            return set()
        checks = [(check, None) for check in self.schema.checks]
        checks += [(c, name) for name, column in self.schema.columns.items() for c in column.checks]
        return {
            (rule, name or check.statistics["columns"][0])
            for check, name in checks
            for rule in (check.statistics or {}).get("declares", ())
        }


@dataclass(frozen=True)
class Sighting:
    """What a rule saw. The rule's own text makes a finding of it."""

    columns: Sequence[str]
    count: int
    message: str
    first_row: int | None = None
    severity: Severity | None = None
    """Set where this case is better or worse than the rule's usual one."""


class CannotAssess(Exception):
    """Raised by a rule that lacks its inputs, with what to supply."""


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    finds: str
    consequence: str
    fix: str
    look: Callable[[Study], Iterable[Sighting]]
