"""Each command as a whole process: `python benchmarks/commands.py`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import RADCHECK, SHARED, process_seconds, row, table

from radcheck.contracts import CONTRACT_NAMES, get_contract
from radcheck.grading import built_in_labs, start_lab
from radcheck.simulate.kidney_cohort import kidney_cohort

CORE = 5
PEER = Path(__file__).with_name("pandera_only.py")


def audits(folder):
    rng = np.random.default_rng(0)
    tall = pd.json_normalize(kidney_cohort(5000)).sample(100_000, replace=True, random_state=0)
    tall["case_id"] = [f"synthetic_{row}" for row in range(len(tall))]
    tall.to_csv(folder / "tall.csv", index=False)
    wide = pd.DataFrame(rng.standard_normal((500, 5000))).add_prefix("feature_")
    wide.assign(case_id=range(500), malignant=rng.integers(0, 2, 500)).to_csv(folder / "wide.csv")
    files = {
        "KiTS19, 210 x 63": SHARED / "data/kits19/kits.json",
        "Synthetic, 100,000 x 63": folder / "tall.csv",
        "Synthetic, 500 x 5,000": folder / "wide.csv",
    }
    table("Audit", "radcheck (s)", "Pandera script (s)", "Ratio")
    for name, path in files.items():
        if path.exists():
            roles = ("--id", "case_id", "--outcome", "malignant")
            ours = process_seconds(RADCHECK, "audit", path, *roles)
            theirs = process_seconds(sys.executable, PEER, path)
            row(name, ours, theirs, ours / theirs)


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


def labs(folder):
    table("Lab, solved by the references", "`radcheck lab check` (s)", "`pytest` (s)")
    for name, lab in built_in_labs().items():
        start_lab(name, folder / name)
        imports = {
            f"from {c.reference.__module__} import {c.reference.__name__} as {c.function_name}"
            for c in (get_contract(task.contract) for task in lab.tasks)
        }
        (folder / name / "solution.py").write_text("\n".join(imports))
        commands = [(RADCHECK, "lab", "check"), (sys.executable, "-m", "pytest")]
        row(name, *(process_seconds(*each, cwd=folder / name, repeats=3) for each in commands))


if __name__ == "__main__":
    table("Command", "Time (s)")
    for command in ("--help", "demo"):
        row(f"`radcheck {command}`", process_seconds(RADCHECK, command))
    for study, folder in {"kits19": "kits19", "colorectal": "public/tcga_coadread"}.items():
        if (data := SHARED / "data" / folder).exists():
            time = process_seconds(RADCHECK, "reproduce", study, "--data", data, repeats=3)
            row(f"`radcheck reproduce {study}`", time)
    with tempfile.TemporaryDirectory() as scratch:
        audits(Path(scratch))
        contracts()
        labs(Path(scratch))
