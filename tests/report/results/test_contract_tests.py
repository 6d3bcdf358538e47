"""`radcheck explain CONTRACT --as-test` prints a file that runs, and that can fail."""

import re
from dataclasses import replace

import pytest
from hypothesis import Phase, settings

from radcheck.contracts import CONTRACT_NAMES, get_contract
from radcheck.report.results.contract_tests import pytest_file

from support import run

MARK = "  # <-- Put your own function here."


def run_tests(source, *, examples, swap_in=None):
    """Shrinking a failure would take most of the time, so it is left out."""
    phases = [Phase.explicit, Phase.generate]
    few = settings(max_examples=examples, phases=phases, report_multiple_bugs=False)
    names = {"__name__": "printed", "FEW": few}
    exec(re.sub(r"settings\(max_examples=\d+", "settings(FEW", source), names)
    if swap_in:
        names["function_under_test"] = swap_in(names)
    tests = [test for name, test in names.items() if name.startswith("test_")]
    assert tests
    for test in tests:
        assert test.is_hypothesis_test
        assert test.__doc__
        test()


@pytest.mark.parametrize("name", CONTRACT_NAMES)
def test_every_contracts_file_passes(name):
    source = pytest_file(get_contract(name))
    assert source.count(MARK) == 1
    run_tests(source, examples=2)
    if "def oracle" in source:
        run_tests(source, examples=1, swap_in=lambda names: names["oracle"])


@pytest.mark.parametrize(
    ("name", "mistake"),
    [
        ("empirical-copula", "ties-in-row-order"),
        ("least-squares", "normal-equations"),
        ("out-of-fold-scores", "screens-before-splitting"),
        ("cumulative-incidence", "one-minus-kaplan-meier"),
        ("kaplan-meier", "censored-before-tied-events"),
        ("auc", "ties-get-nothing"),
        ("delong", "hanley-mcneil"),
    ],
)
def test_a_known_mistake_fails(name, mistake):
    contract = get_contract(name)
    (wrong,) = (each.function for each in contract.mistakes if each.name == mistake)
    with pytest.raises(AssertionError):
        run_tests(pytest_file(contract), examples=40, swap_in=lambda names: wrong)


def test_hard_cases_are_left_out():
    contract = get_contract("delong")
    first, second, *_ = contract.properties
    source = pytest_file(replace(contract, properties=[first, replace(second, is_hard=True)]))
    assert re.findall(r"def test_(\w+)", source) == [first.name]


def test_the_command_prints_only_the_file_and_in_utf_8():
    result = run("explain", "cox", "--as-test", PYTHONIOENCODING="cp1252")
    assert (result.returncode, result.stdout) == (0, pytest_file(get_contract("cox")))


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ([], "No name was given. --as-test needs a contract"),
        (["censored-value"], "censored-value is a rule. --as-test needs a contract"),
        (["delonng"], "Did you mean 'delong'?"),
    ],
)
def test_it_needs_a_contract(cli, names, said):
    result = cli("explain", *names, "--as-test")
    assert (result.status, result.out) == (2, "")
    assert said in result.err
