"""The audit as a whole process, beside its peers: `python benchmarks/audit_speed.py [PYTHON]`.

PYTHON is the interpreter of an environment with deepchecks; docs/benchmarks.md lists its pins.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from timing import ONE_THREAD, RADCHECK, SHARED, process_seconds, row, table

from radcheck.simulate.kidney_cohort import kidney_cohort

HERE = Path(__file__).parent
ROLES = ("--id", "case_id", "--outcome", "malignant")


def clinical(rows, rng):
    """Synthetic: KiTS19's fields, each drawn on its own so that no row repeats another."""
    pool = pd.json_normalize(kidney_cohort(5000)).iloc[:, :60].astype(str).replace("None", "")
    columns = {name: pa.array(pool[name]).take(rng.integers(0, 5000, rows)) for name in pool}
    return columns | {"case_id": [f"synthetic_{row}" for row in range(rows)]}


def measurements(rows, width, rng):
    """Synthetic: nearly every cell is distinct, which is the slowest kind to read."""
    columns = {f"feature_{at}": rng.standard_normal(rows).round(6) for at in range(width - 2)}
    return columns | {"case_id": np.arange(rows), "malignant": rng.integers(0, 2, rows)}


def files(folder):
    if (kits := SHARED / "data/kits19/kits.json").exists():
        yield "KiTS19, 210 x 63", kits, True
    rng = np.random.default_rng(0)
    for name, make, with_peers in (
        ("Clinical, 100,000 x 60", lambda: clinical(100_000, rng), True),
        ("Measurements, 100,000 x 60", lambda: measurements(100_000, 60, rng), True),
        ("Clinical, 1,000,000 x 60", lambda: clinical(1_000_000, rng), False),
        ("Measurements, 1,000,000 x 60", lambda: measurements(1_000_000, 60, rng), False),
        ("Measurements, 500 x 5,000", lambda: measurements(500, 5000, rng), False),
    ):
        options = pyarrow.csv.WriteOptions(quoting_style="none")
        pyarrow.csv.write_csv(pa.table(make()), folder / "data.csv", options)
        yield name, folder / "data.csv", with_peers


def peak_gigabytes(path):
    # From a small parent, because a child starts with its parent's peak.
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", script, RADCHECK, "audit", path, *ROLES]
    return int(subprocess.check_output(command, env=os.environ | ONE_THREAD)) * 1024 / 1e9


if __name__ == "__main__":
    table("Table", "radcheck (s)", "Memory (GB)", "deepchecks (s)", "Lead", "Pandera script (s)")
    with tempfile.TemporaryDirectory() as scratch:
        for name, path, with_peers in files(Path(scratch)):
            ours = process_seconds(RADCHECK, "audit", path, *ROLES, repeats=3)
            peers = [
                "",
                "",
                process_seconds(sys.executable, HERE / "pandera_only.py", path, repeats=3),
            ]
            if with_peers and sys.argv[1:]:
                theirs = process_seconds(
                    sys.argv[1], HERE / "deepchecks_integrity.py", path, repeats=1
                )
                peers[:2] = theirs, theirs / ours
            row(name, ours, peak_gigabytes(path), *peers)
