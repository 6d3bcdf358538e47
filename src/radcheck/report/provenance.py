"""What it takes to run a report again: the inputs, the versions and the time."""

import os
import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from radcheck.files import sha256_of

_LIBRARIES = ("radcheck", "numpy", "pandas", "pyarrow", "scipy", "pandera", "hypothesis")


@cache
def versions() -> dict[str, str]:
    from importlib.metadata import version

    return {name: version(name) for name in _LIBRARIES} | {"python": platform.python_version()}


def hashes(files: Iterable[str]) -> list[dict[str, str]]:
    found = (name for name in dict.fromkeys(files) if Path(name).is_file())
    return [{"file": name, "sha256": sha256_of(Path(name))} for name in found]


def timestamp() -> str:
    """Now, or the time that a reproducible build has fixed."""
    fixed = os.environ.get("SOURCE_DATE_EPOCH", "")
    is_fixed = fixed.isdecimal() and len(fixed) < 12
    moment = datetime.fromtimestamp(int(fixed), UTC) if is_fixed else datetime.now(UTC)
    return moment.strftime("%Y-%m-%d %H:%M UTC")
