"""Look for false failures: every contract, against two right implementations, under many seeds.

Usage: python assurance/seeds.py [FIRST_SEED LAST_SEED [hard]]

With "hard", only the hard properties are tried.
"""

import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from radcheck.contracts import CONTRACT_NAMES, get_contract
from radcheck.contracts.calling import InProcess
from radcheck.contracts.drawing import draw_cases
from radcheck.contracts.trial import run_trials
from radcheck.contracts.verification import reach_verdict
from radcheck.report import render

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import independent


def verdicts(contract, seed):
    """As `verify` gives, but drawing the cases once for both."""
    cases = {claim: draw_cases(claim, seed) for claim in contract.properties}
    other = getattr(independent, contract.function_name)
    functions = {"reference": contract.reference, "independent": other}
    functions |= {"oracle": contract.oracle} if seed == 0 else {}  # It is slow on large cases.
    for name, function in functions.items():
        caller = InProcess(contract, function)
        trials = cache(lambda claim, caller=caller: run_trials(claim, cases[claim], caller))
        yield reach_verdict(contract, caller, trials, name, seed)


def main(first=0, last=199, only=""):
    contracts, failures = list(map(get_contract, CONTRACT_NAMES)), 0
    if only == "hard":
        hard = ([each for each in contract.properties if each.is_hard] for contract in contracts)
        contracts = [
            replace(c, properties=own) for c, own in zip(contracts, hard, strict=True) if own
        ]
    for seed in range(int(first), int(last) + 1):
        for verdict in (each for contract in contracts for each in verdicts(contract, seed)):
            if not verdict.passed:
                failures += 1
                print(render(verdict), flush=True)
        print(f"seed {seed}: {failures} false failures so far", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(bool(main(*sys.argv[1:])))
