"""Trace each script of a folder that has a truth.json, and count by kind.

Usage: python benchmarks/trace_accuracy.py FOLDER...
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

from timing import row, table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import trace_here


def main(folders):
    by_kind = defaultdict(list)
    for folder in map(Path, folders):
        for name, truth in json.loads((folder / "truth.json").read_text())["scripts"].items():
            result, _ = trace_here(folder / name)
            severities = {each.severity for each in result.findings}
            outcome = next((each for each in ("error", "warning") if each in severities), None)
            outcome = outcome or ("quiet" if result.passed else "not assessed")
            by_kind[truth.get("rule") or truth.get("kind") or "honest"].append(outcome)
    outcomes = ("error", "warning", "quiet", "not assessed")
    table("Kind", "Scripts", *map(str.capitalize, outcomes))
    for kind, found in sorted(by_kind.items()):
        row(kind, len(found), *map(found.count, outcomes))


if __name__ == "__main__":
    main(sys.argv[1:])
