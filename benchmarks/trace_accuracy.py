"""Trace other people's scripts, and compare the findings with labels that were given beforehand.

Usage: python benchmarks/trace_accuracy.py FOLDER

FOLDER has a folder for each script, with its run.py and its data. FOLDER/labels.json gives each
folder's leaks and any options: {"name": {"leaks": ["leak-group"], "args": ["--id", "patient"]}}.
The scripts really run, so read them first.
"""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

from timing import RADCHECK, row, table

# A setting that is tuned on one test set is both.
ALIKE = {"leak-tuning", "leak-test-reuse"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MPLBACKEND": "agg"}


def timed(folder, *command):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | ONE_THREAD, capture_output=True)
    return done, time.perf_counter() - start


def outcome(leaks, report, status):
    flagged = {
        f["rule"]: f["severity"] for f in report["findings"][::-1] if f["severity"] != "note"
    }
    if not leaks:
        if "error" in flagged.values():
            return "Honest: an error"
        return "Honest: " + (
            "not assessed" if status == 2 else "a warning" if flagged else "passed"
        )
    if leaks & (set(flagged) | (ALIKE if ALIKE & set(flagged) else set())):
        return "Leaks: found"
    if flagged:
        return "Leaks: flagged under another rule"
    return "Leaks: " + ("passed" if leaks & set(report["passed"]) else "not assessed")


def main(root):
    counts, ratios = Counter(), {}
    for name, label in json.loads((root / "labels.json").read_text()).items():
        _, plain = timed(root / name, sys.executable, "run.py")
        options = ("--format", "json", *(label.get("args") or ()))
        done, traced = timed(root / name, RADCHECK, "trace", "run.py", *options)
        report = json.loads(done.stdout)
        counts[found := outcome(set(label["leaks"]), report, done.returncode)] += 1
        counts["Internal failures"] += b"radcheck itself failed" in done.stdout
        ratios |= {name: traced / plain} if plain > 1 else {}
        print(f"{name}: {found}; {plain:.1f} s, traced {traced:.1f} s", file=sys.stderr)
    table("Outcome", "Scripts")
    for each in sorted(counts.items()):
        row(*each)
    table("Scripts over 1 s", "Median overhead", "Worst")
    row(len(ratios), median(ratios.values()), max(ratios.values()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
