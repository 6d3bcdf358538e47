"""Executable statements of what a correct implementation of a statistic does."""

from radcheck.contracts.catalogue import CONTRACT_NAMES, get_contract, options_of
from radcheck.contracts.contract import Contract, Mismatch, Mistake, Property
from radcheck.contracts.verdict import Status, Verdict
from radcheck.contracts.verification import verify

__all__ = [
    "CONTRACT_NAMES",
    "Contract",
    "Mismatch",
    "Mistake",
    "Property",
    "Status",
    "Verdict",
    "get_contract",
    "options_of",
    "verify",
]
