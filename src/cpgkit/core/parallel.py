"""Ordered work on several cores.

Threads are enough, since NumPy, SciPy and Polars release the interpreter lock. They share the data, start at once,
and cannot outlive the command.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias, TypeVar

from cpgkit.core import ledger

Item = TypeVar("Item")
Result = TypeVar("Result")

# More threads than this add memory but little speed.
MOST_DEFAULT_THREADS = 4

#: Wraps the items of a long loop, and is told their number.
Progress: TypeAlias = Callable[[Iterable[Any], int], Iterable[Any]]


def silently(items: Iterable[Any], _: int) -> Iterable[Any]:
    return items


def default_threads() -> int:
    """The cores that Galaxy grants, or else those at hand."""
    slots = os.environ.get("GALAXY_SLOTS", "")
    if slots.isdecimal():
        return max(int(slots), 1)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MOST_DEFAULT_THREADS)


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int | None) -> Iterator[Result]:
    """Like ``map``, and as lazy: only a few items are in flight, so a stream needs little memory."""
    threads = threads or default_threads()
    if threads == 1:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    def noting(item: Item) -> tuple[Result, ledger.Ledger]:
        with ledger.recording(ledger.Ledger(logs=False)) as held:
            return work(item), held

    def oldest() -> Result:
        """Its notes join the run's only now, so that their order does not depend on the threads."""
        result, held = pending.popleft().result()
        ledger.current().extend(held.notes, held.inputs)
        return result

    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[tuple[Result, ledger.Ledger]]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(noting, item))
            if len(pending) > threads:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
