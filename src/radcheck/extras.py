"""Optional dependencies."""

from importlib import import_module
from typing import Any

from radcheck.errors import InputError


def require(extra: str) -> Any:
    """Import the module that the extra of the same name installs."""
    try:
        return import_module(extra)
    except ImportError:
        raise InputError(
            f"This needs {extra}. In your clone of radcheck, run: pip install '.[{extra}]'"
        ) from None
