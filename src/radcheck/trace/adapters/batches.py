"""The rows in each batch that a PyTorch `DataLoader` gives.

Its iterator is wrapped while tracing. Indices are drawn in the script's own process, and batches
arrive in the same order, however many workers there are.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import Any

import numpy as np

from radcheck.trace.record.influences import NONE, Influences, Kind, Place, Statistic, has_copies
from radcheck.trace.record.run import Run
from radcheck.trace.record.values import Origin, Seen, as_array, dimensions, length, safely


def watch_loaders(
    run: Run, patches: ExitStack, unwatched: Callable[[], AbstractContextManager[None]]
) -> None:
    base = safely(sys.modules.get("torch.utils.data.dataloader"), "_BaseDataLoaderIter")
    if base is None or getattr(base.__next__, "run", None) is run:
        return
    plain = {name: getattr(base, name) for name in ("_reset", "_next_index", "__next__")}

    def _reset(self: Any, *arguments: Any, **keywords: Any) -> Any:
        vars(self).pop("_radcheck_drawn", None)
        return plain["_reset"](self, *arguments, **keywords)

    def _next_index(self: Any) -> Any:
        vars(self).setdefault("_radcheck_drawn", deque()).append(
            drawn := plain["_next_index"](self)
        )
        return drawn

    def __next__(self: Any) -> Any:
        with unwatched():
            batch = plain["__next__"](self)
            if "_radcheck_whole" not in vars(self):
                self._radcheck_whole = _whole(run, self._dataset)
        drawn, whole = vars(self).get("_radcheck_drawn"), self._radcheck_whole
        if whole and drawn and getattr(self, "_in_order", True):
            rows = whole.rows[np.atleast_1d(as_array(drawn.popleft()))]
            for part in _tensors(batch):
                if len(part) == len(rows):
                    run.tags.set(part, Origin(whole.influences, rows))
        return batch

    vars(__next__).update(run=run)
    for wrapper in (_reset, _next_index, __next__):
        setattr(base, wrapper.__name__, wrapper)
        patches.callback(setattr, base, wrapper.__name__, plain[wrapper.__name__])


def _tensors(batch: Any) -> Iterator[Any]:
    if length(batch):
        yield batch
    elif isinstance(batch, dict | list | tuple):
        for part in batch.values() if isinstance(batch, dict) else batch:
            yield from _tensors(part)


def _whole(run: Run, dataset: Any) -> Origin | None:
    """A row for each item. None if that cannot be told, and then the batches are unknown."""
    if not hasattr(type(dataset), "__len__"):
        return None
    own, size = run.tags.seen(dataset), len(dataset)
    if len(own.rows) == size:
        return Origin(own.known.everything, own.rows)
    fields = getattr(dataset, "__dict__", {})
    if "datasets" in fields:
        parts = [_whole(run, each) for each in dataset.datasets]
        return _joined(run.sources.place, [each for each in parts if each]) if all(parts) else None
    held = {name: run.tags.seen(value) for name, value in fields.items()}
    held |= {f"tensor {n}": run.tags.seen(e) for n, e in enumerate(fields.get("tensors", ()))}
    influences = own.known.influences | _used_by(run, dataset, held)
    inner = next((e.value for e in held.values() if _is_a_dataset(e.value)), None)
    tables = sorted((e for e in held.values() if e.is_data), key=lambda e: -dimensions(e.value))
    source = _whole(run, inner) if inner is not None else tables[0].known if tables else None
    lists = {n: e for n, e in held.items() if _size(e.value) == size}
    if source is None and inner is None and lists:
        source = run.new_source(next(iter(lists.values())).value, influences)
        run.tags.set(dataset, source)
    if source is None or source.rows is None:
        return None
    rows = source.rows
    if len(rows) != size or "indices" in fields:
        picks = (as_array(each.value) for each in lists.values())
        where = next((each for each in picks if each.ndim == 1 and each.dtype.kind in "iu"), None)
        if where is None:
            return None
        rows = rows[where]
    for name, each in lists.items():
        is_pairs = isinstance(each.value, list) and isinstance(each.value[0], tuple)
        run.facts.note_variable(name, [e[0] for e in each.value] if is_pairs else each.value, rows)
    return Origin(source.everything | influences, rows)


def _joined(place: Place, parts: list[Origin]) -> Origin:
    rows = np.concatenate([each.rows for each in parts if each.rows is not None])
    copies = [Statistic(place, "ConcatDataset", rows, Kind.COPIES)] * has_copies(rows)
    return Origin(NONE.union(copies, *(each.influences for each in parts)), rows)


def _used_by(run: Run, dataset: Any, held: dict[str, Seen]) -> Influences:
    """What its attributes, and the global variables that it reads, could do to each item."""
    getter = type(dataset).__getitem__
    names, scope = (
        safely(safely(getter, "__code__"), "co_names") or (),
        safely(getter, "__globals__"),
    )
    used = [*held.values(), *(run.tags.seen(scope[name]) for name in names if name in scope)]
    fits = [each.known.fit for each in used if each.known.fit]
    return run.tags.influences(*used).union(run.statistic(f.place, f.what, f.rows) for f in fits)


def _is_a_dataset(value: object) -> bool:
    return isinstance(value, sys.modules["torch.utils.data"].Dataset)


def _size(value: Any) -> int | None:
    return len(value) if isinstance(value, list | tuple | range) else length(value)
