"""Ordered work on several cores.

Threads serve wherever NumPy, SciPy or Polars do the work, since those release the interpreter lock. Work that runs in
Python itself, such as drawing, needs processes.
"""

import os
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from cpgkit.core import ledger

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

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
    from concurrent.futures import ThreadPoolExecutor

    yield from _in_order(ThreadPoolExecutor(threads), partial(_noting, work), items, threads)


def process_map(work: Callable[[Item], Result], items: Sequence[Item], threads: int | None) -> Iterator[Result]:
    """The same, in forked processes. They start at once and inherit ``work`` and the items; only results are pickled.

    ``work`` must not use Polars, whose threads do not survive a fork. Forking is safe on Linux alone.
    """
    workers = min(threads or default_threads(), len(items))
    if workers <= 1 or sys.platform != "linux":
        yield from map(work, items)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start_worker, (work, items))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*fork")  # of other threads, whose locks the work does not need
        pool.submit(int)  # the first task starts the workers
    try:
        yield from _in_order(pool, _work_on, range(len(items)), 2 * workers)
    except BrokenExecutor:
        raise MemoryError from None  # the usual reason why the system ends a process


def _in_order(
    pool: "Executor", work: Callable[[Item], tuple[Result, ledger.Ledger]], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[tuple[Result, ledger.Ledger]]] = deque()

    def oldest() -> Result:
        """Its notes join the run's only now, so that their order does not depend on the threads."""
        result, held = pending.popleft().result()
        ledger.current().extend(held.notes, held.inputs)
        return result

    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _noting(work: Callable[[Item], Result], item: Item) -> tuple[Result, ledger.Ledger]:
    with ledger.recording(ledger.Ledger(logs=False)) as held:
        return work(item), held


_inherited: tuple[Callable[[Any], Any], Sequence[Any]]  # set in each worker process


def _start_worker(work: Callable[[Any], Any], items: Sequence[Any]) -> None:
    import multiprocessing
    import signal
    import threading

    global _inherited
    _inherited = work, items
    # The parent answers signals, and tidies up. A worker just ends when the parent does, however that happens.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU):
        signal.signal(number, signal.SIG_DFL)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def _work_on(place: int) -> tuple[Any, ledger.Ledger]:
    work, items = _inherited
    return _noting(work, items[place])
