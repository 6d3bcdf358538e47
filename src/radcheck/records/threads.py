"""Work on columns side by side. Arrow and NumPy let go of the interpreter while they run."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import pyarrow as pa

Item = TypeVar("Item")
Result = TypeVar("Result")

_FEWEST_ROWS, _MOST_THREADS = 20_000, 4


def each_column(work: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """In order. Short columns are done one by one, since threads would only wait for each other."""
    if rows < _FEWEST_ROWS or pa.cpu_count() == 1:
        return list(map(work, items))
    with ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS)) as pool:
        return list(pool.map(work, items))
