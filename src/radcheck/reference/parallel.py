"""Run independent jobs through joblib, reporting progress to whoever asked."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

Progress: TypeAlias = Callable[[int, int], None]
"""Called with the jobs done and the total, as `radcheck.report.progress.progress_bar` is."""


def run_each(
    work: Callable[[Job], Result], jobs: Sequence[Job], n_jobs: int, progress: Progress | None
) -> list[Result]:
    """Results in the order of `jobs`, whatever `n_jobs` is."""
    running: Iterable[Result] = map(work, jobs)
    if n_jobs != 1:
        from joblib import Parallel, delayed

        running = Parallel(n_jobs, return_as="generator")(delayed(work)(job) for job in jobs)
    results = []
    for result in running:
        results.append(result)
        if progress:
            progress(len(results), len(jobs))
    return results
