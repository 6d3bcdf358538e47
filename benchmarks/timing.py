"""What the benchmarks share. Run them on an idle machine, never as tests."""

import os
import platform
import statistics
import subprocess
import sys
import time
from pathlib import Path

SHARED = Path(__file__).parents[2] / "shared"
RADCHECK = Path(sys.executable).with_name("radcheck")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def seconds(job, repeats=5):
    """The median time of `job`, after one run that compiles bytecode and fills caches."""
    job()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process_seconds(*command, cwd=None, repeats=5):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}

    def job():
        done = subprocess.run(
            list(map(str, command)), cwd=cwd, env=environment | ONE_THREAD, capture_output=True
        )
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            raise SystemExit(done.stderr.decode())

    return seconds(job, repeats)


def table(*headings):
    print(f"\n{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells):
    print(
        "|",
        " | ".join(f"{float(f'{c:.3g}'):g}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
