"""A second process that loads a slow library while this one does its work, and then runs what needs that library.

Importing holds the interpreter lock, so a thread would gain nothing.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from multiprocessing.connection import Connection
from typing import TypeVar

Value = TypeVar("Value")


class Standby:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def call(self, work: Callable[[], Value]) -> Value:
        """``work`` and its result are pickled. If it fails there it is run here, where its error can be reported."""
        try:
            self._connection.send(work)
            result: Value = self._connection.recv()
        except (EOFError, OSError):
            return work()
        return result


@contextmanager
def standing_by(*modules: str) -> Iterator[Standby]:
    """For Linux alone, where forking is safe. The process ends when the block does, or this process."""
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
    try:
        yield Standby(ours)
    finally:
        ours.close()
        os.kill(process, signal.SIGKILL)  # it may still be loading
        os.waitpid(process, 0)
