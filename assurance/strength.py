"""How many faults do the contracts catch? Wrap right functions in generic faults, and mutate the
oracles.

Usage: python assurance/strength.py [CONTRACT ...]

A fault counts if it changes a result by over 100 times the contract's tolerance on some valid
input. Those inputs are the contract's cases under other seeds, and rescaled copies of them. The
fault is caught if `verify` fails it under seed 0.
"""

import __future__

import ast
import copy
import inspect
import signal
import sys
import textwrap
import warnings
from collections import Counter
from functools import cache, partial
from pathlib import Path

import numpy as np

from radcheck.contracts import CONTRACT_NAMES, get_contract
from radcheck.contracts.calling import InProcess
from radcheck.contracts.cases.kinds import KINDS, Kinds
from radcheck.contracts.drawing import draw_cases
from radcheck.contracts.trial import run_trials
from radcheck.isolation.answers import NoAnswer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import independent

OTHER_SEEDS, SECONDS = (101, 102), 20
HAS_A_UNIT = ("time", "entry", "score", "value", "feature", "amount", "image")
# Any honest method is right for these, so a changed result need not be a fault.
NO_SINGLE_ANSWER = ("out-of-fold-scores", "grouped-folds")


def with_a_tolerance(values, gap=1e-8):
    levels, at = np.unique(values, return_inverse=True)
    starts = np.flatnonzero(np.diff(levels, prepend=-np.inf) > gap)
    merged = levels[starts[np.searchsorted(starts, np.arange(len(levels)), "right") - 1]]
    return np.where(np.isnan(values), values, merged[at].reshape(values.shape))


ON_NUMBERS = {
    "round to 2": lambda a: np.round(a, 2),
    "round to 6": lambda a: np.round(a, 6),
    "clip at 1e4": lambda a: np.clip(a, -1e4, 1e4),
    "floor at 1e-7": lambda a: np.where((a > 0) & (a < 1e-7), 1e-7, a),
    "cast to float32": lambda a: a.astype("f4").astype(float),
    "cast to int32": lambda a: np.where(a % 1 == 0, np.nan_to_num(a).astype("i4"), a),
    "tolerance of 1e-8": with_a_tolerance,
    "add 1e-8": lambda a: a + 1e-8,
}


def wrapped(contract, function):
    """Each fault on each argument of real numbers and on the result, and two for large inputs."""
    usual = contract.properties[0].calls(draw_cases(contract.properties[0], 0)[0])[0]

    def on_argument(fault, at, *call):
        return function(*(fault(np.asarray(e))[()] if n == at else e for n, e in enumerate(call)))

    def on_result(fault, *call):
        result = function(*call)
        if isinstance(contract.shape(*map(np.asarray, call)), list):
            return [fault(np.asarray(each, float)) for each in result]
        return fault(np.asarray(result, float))

    def above(size, fault, *call):
        return on_result(fault, *call) if np.size(call[0]) > size else function(*call)

    def subsampled(*call):
        n = len(np.atleast_1d(call[0]))
        return function(*(e[:1000] if np.ndim(e) and len(e) == n > 1000 else e for e in call))

    for name, fault in ON_NUMBERS.items():
        yield f"{name}: the result", partial(on_result, fault)
        for at in (at for at, each in enumerate(usual) if each.dtype == float):
            yield f"{name}: {contract.parameters[at]}", partial(on_argument, fault, at)
    yield "1% off above 1,000 values", partial(above, 1000, lambda a: a * 1.01)
    yield "the first 1,000 rows", subsampled


SWAPS = {
    **{ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult},
    **{ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt},
    **{ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.BitAnd: ast.BitOr, ast.BitOr: ast.BitAnd},
}


def mutants(oracle):
    """One operator swapped, or one number raised by 1."""
    plain, options = getattr(oracle, "func", oracle), getattr(oracle, "keywords", {})
    tree = ast.parse(textwrap.dedent(inspect.getsource(plain)))
    for number in range(len(list(ast.walk(tree)))):
        node = list(ast.walk(changed := copy.deepcopy(tree)))[number]
        if type(getattr(node, "op", None)) in SWAPS:
            node.op = SWAPS[type(node.op)]()
        elif isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
            node.ops[0] = SWAPS[type(node.ops[0])]()
        elif isinstance(node, ast.Constant) and type(node.value) in (int, float):
            node.value += 1
        else:
            continue
        code = compile(changed, "mutant", "exec", __future__.annotations.compiler_flag)
        exec(code, names := dict(plain.__globals__))
        yield f"line {node.lineno}: {ast.unparse(node)}", partial(names[plain.__name__], **options)


def probes(contract, largest):
    kinds = KINDS.get(contract.name, Kinds("")).arguments.split()
    scales = [each.partition("/")[0] in HAS_A_UNIT for each in kinds]
    cases = [
        (p, c) for s in OTHER_SEEDS for p in contract.properties for c in draw_cases(p, s)[:12]
    ]
    calls = [claim.calls(case)[0] for claim, case in cases]
    ordinary = [call for call, (claim, _) in zip(calls, cases, strict=True) if not claim.is_hard]
    # Units that the contracts never use: days as years, and metres as millimetres.
    for factor in (2.0**-9, 2.0**10) if any(scales) else ():
        calls += [
            tuple(e * factor if s else e for e, s in zip(call, scales, strict=False))
            for call in ordinary[::3]
        ]
    return [call for call in calls if max(each.size for each in call) <= largest]


def changes_a_result(contract, right, faulty, calls):
    for call in calls:
        (ours,), (theirs,) = right([call]), faulty([call])
        if isinstance(ours, NoAnswer):
            continue
        if isinstance(theirs, NoAnswer):
            return True
        ours, theirs = map(contract.canonical, (ours, theirs))
        size = np.abs(np.nan_to_num(ours, posinf=0, neginf=0)).max(initial=0)
        allowed = 100 * contract.tolerance * max(size, 1e-6)
        if not np.allclose(theirs, ours, rtol=0, atol=allowed, equal_nan=True):
            return True
    return False


class TooSlow(BaseException):
    pass


def stop(*_):
    raise TooSlow


def measure(contract, tally):
    cases = cache(partial(draw_cases, seed=0))
    other = getattr(independent, contract.function_name)
    # The oracles are slow, so their mutants do not meet the large cases.
    small = [e for e in contract.properties if e.name not in ("many-rows", "heavy-ties")]
    for kind, claims, right, faults, largest in (
        ("wrapped", contract.properties, other, wrapped(contract, other), np.inf),
        ("mutated", small, contract.oracle, mutants(contract.oracle), 400),
    ):
        calls, right = probes(contract, largest), InProcess(contract, right)
        for name, function in faults:
            faulty = InProcess(contract, function)
            signal.setitimer(signal.ITIMER_VIRTUAL, SECONDS)
            try:
                trials = (t for each in claims for t in run_trials(each, cases(each), faulty))
                is_caught = any(trial.mismatch for trial in trials)
                matters = is_caught or changes_a_result(contract, right, faulty, calls)
            except TooSlow:
                tally[kind, "too slow to tell"] += 1
                continue
            finally:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            tally[kind, "caught" if is_caught else "missed" if matters else "harmless"] += 1
            if matters and not is_caught:
                print(f"missed in {contract.name}: {name}", flush=True)


def main(*names):
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGVTALRM, stop)
    tally = Counter()
    for name in names or (each for each in CONTRACT_NAMES if each not in NO_SINGLE_ANSWER):
        measure(get_contract(name), tally)
    for key, count in sorted(tally.items()):
        print(*key, count)
    caught, missed = (sum(n for k, n in tally.items() if k[1] == e) for e in ("caught", "missed"))
    print(f"{caught} of {caught + missed} caught ({caught / (caught + missed):.1%})")
    return caught < 0.98 * (caught + missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
