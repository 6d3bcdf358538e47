"""The one list of contracts. Each is built by `contract()` in the module of the same name."""

import inspect
from importlib import import_module

from radcheck.contracts.contract import Contract
from radcheck.errors import unknown

CONTRACT_NAMES = (
    "empirical-copula",
    "least-squares",
    "out-of-fold-scores",
    "kaplan-meier",
    "cumulative-incidence",
)


def get_contract(name: str, **options: str) -> Contract:
    """A contract by name. Options choose among documented conventions."""
    if name not in CONTRACT_NAMES:
        raise unknown("contract", name, CONTRACT_NAMES)
    build = import_module(f"radcheck.contracts.{name.replace('-', '_')}").contract
    known = inspect.signature(build).parameters
    for option in options:
        if option not in known:
            raise unknown(f"{name} option", option, known)
    contract: Contract = build(**options)
    return contract
