"""The files that a run has read and written."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from pathlib import Path

from radcheck.trace.record.influences import Rows
from radcheck.trace.record.values import Origin


@dataclass(frozen=True)
class Saved:
    """The origin of a value when it was saved, with those of its parts."""

    origin: Origin
    parts: dict[object, Saved] = field(default_factory=dict)
    at: int = 0


@dataclass
class Files:
    began: int = field(default_factory=time.time_ns)
    folder: Path = field(default_factory=lambda: Path.cwd().resolve())
    written: dict[object, Saved] = field(default_factory=dict)
    """By path, or by the identity of a buffer."""
    raw: dict[Path, bool] = field(default_factory=dict)
    """Each file that the run found, and whether it is a table. Others may be named by patient."""
    images: dict[int, str] = field(default_factory=dict)
    """Each image is one row. This gives the file of each such row."""
    data_sets: dict[str, None] = field(default_factory=dict)
    """Those that a library supplied, by the names of their functions."""
    rows: dict[object, Rows] = field(default_factory=dict)
    """Of raw data, so that reading them twice gives the same rows."""
    program_ended: int = 0
    """When the script last waited for another program, which may have written anything."""
