"""A second process that loads a slow library while this one does its work, and then runs what needs that library.

Importing holds the interpreter lock, so a thread would gain nothing.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Value = TypeVar("Value")

_standby: "ContextVar[Connection | None]" = ContextVar("standby", default=None)


def on_standby(work: Callable[[], Value]) -> Value:
    """``work`` and its result are pickled. Without a standby, or if it fails there, it is run here."""
    if connection := _standby.get():
        with suppress(EOFError, OSError):
            connection.send(work)
            result: Value = connection.recv()
            return result
    return work()


@contextmanager
def standing_by(*modules: str, threads: int) -> Iterator[None]:
    """The process ends when the block does, or this process.

    There is none without a core for it, nor where forking is unsafe: off Linux, or once libraries may run threads.
    """
    if threads == 1 or sys.platform != "linux" or "numpy" in sys.modules:
        yield
        return
    import multiprocessing

    import numpy  # noqa: F401  # both processes need it

    ours, theirs = multiprocessing.Pipe()
    process = os.fork()
    if process == 0:
        try:
            ours.close()
            for module in modules:
                import_module(module)
            while True:
                theirs.send(theirs.recv()())
        finally:
            os._exit(0)
    theirs.close()
    token = _standby.set(ours)
    try:
        yield
    finally:
        _standby.reset(token)
        ours.close()
        os.kill(process, signal.SIGKILL)  # it may still be loading
        os.waitpid(process, 0)
