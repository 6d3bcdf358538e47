"""Each command as a whole process: `python benchmarks/commands.py`."""

import sys
import tempfile
from pathlib import Path

from timing import RADCHECK, SHARED, process_seconds, row, table

from radcheck.contracts import CONTRACT_NAMES, get_contract

CORE = 5


def contracts():
    table("`radcheck verify`", "Reference (s)", "First known mistake (s)")
    for contract in map(get_contract, CONTRACT_NAMES[:CORE]):
        functions = (contract.reference, contract.mistakes[0].function)
        targets = [f"{each.__module__}:{each.__name__}" for each in functions]
        times = [process_seconds(RADCHECK, "verify", contract.name, t, repeats=3) for t in targets]
        row(contract.name, *times)
    others = {}
    for contract in map(get_contract, CONTRACT_NAMES[CORE:]):
        target = f"{contract.reference.__module__}:{contract.reference.__name__}"
        others[contract.name] = process_seconds(
            RADCHECK, "verify", contract.name, target, repeats=1
        )
    slowest = max(others, key=others.get)
    row(f"slowest of the rest: {slowest}", others[slowest], "")


def reports(folder):
    table("Cost of", "Without (s)", "With (s)")
    (folder / "test_nothing.py").write_text("def test_nothing(): pass")
    pytest = (sys.executable, "-m", "pytest", "test_nothing.py")
    runs = ((*pytest, "-p", "no:radcheck"), pytest)
    row("The pytest plugin", *(process_seconds(*each, cwd=folder, repeats=15) for each in runs))
    if (kits := SHARED / "data/kits19/kits.json").exists():
        audit = (RADCHECK, "audit", kits, "--id", "case_id", "--outcome", "malignant")
        runs = (audit, (*audit, "--also", folder / "report.html"))
        row("HTML, for KiTS19", *(process_seconds(*each) for each in runs))


if __name__ == "__main__":
    table("Command", "Time (s)")
    for command in ("--help", "demo"):
        row(f"`radcheck {command}`", process_seconds(RADCHECK, command))
    for study, folder in {"kits19": "kits19", "colorectal": "public/tcga_coadread"}.items():
        if (data := SHARED / "data" / folder).exists():
            time = process_seconds(RADCHECK, "reproduce", study, "--data", data, repeats=3)
            row(f"`radcheck reproduce {study}`", time)
    with tempfile.TemporaryDirectory() as scratch:
        reports(Path(scratch))
        contracts()
