"""The command as a whole process: its threads, its standard streams, its signals and its exit.

The rest of the package is imported only once the signals are in hand, so that an early Ctrl-C gives no traceback.
"""

import gc
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import NoReturn

#: Ctrl-C, a cancelled job, a closed terminal, and a scheduler's limit on CPU time.
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU)
INTERRUPTED = 128 + signal.SIGINT

_SECONDS_TO_TIDY = 5


def launch(command: str | None = None) -> NoReturn:
    """Run as a whole process. The scripts name their command; ``cpgkit`` takes it from its arguments."""
    received: list[int] = []
    try:
        _stop_on_signals(received)
        status = _run([command, *sys.argv[1:]] if command else sys.argv[1:])
    except BaseException:
        if not received:
            raise
        status = INTERRUPTED  # whatever became of the interruption: a library that is loading makes it an ImportError
    if signal.SIGXCPU in received:
        print("cpgkit: the limit on CPU time was reached. Ask for more time.", file=sys.stderr)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now. A normal exit would wait for busy threads, and take 0.1 s to unload libraries.
    os._exit(status)


def _run(arguments: list[str]) -> int:
    # The tools share out their own work, so BLAS threads would only exceed the cores granted.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ[variable] = "1"
    # Polars' allocator would keep freed pages for over a second, which adds a sixth to a large annotation's memory.
    # And with few arenas, what one thread frees is used again by the others, in place of fresh pages.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:200,muzzy_decay_ms:0,narenas:2")
    gc.set_threshold(200_000)  # at the usual pace, collecting takes a tenth of a small job, to free next to nothing
    _prepare_standard_streams()
    from cpgkit.cli.main import main

    try:
        return main(arguments)
    except SystemExit as ending:  # after --help or --version
        return int(ending.code or 0)


def _stop_on_signals(received: list[int]) -> None:
    """Each raises KeyboardInterrupt, so that unfinished files are removed. One that nohup ignores stays ignored."""

    def stop(number: int, _: object) -> None:
        received.append(number)
        if len(received) == 1:  # a second one would interrupt the tidying
            signal.alarm(_SECONDS_TO_TIDY)
            raise KeyboardInterrupt

    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, stop)
    signal.signal(signal.SIGALRM, lambda *_: os._exit(INTERRUPTED))
    # At the hard limit on CPU time the process is killed outright. `ulimit -t` sets no soft one below it.
    soft, hard = resource.getrlimit(resource.RLIMIT_CPU)
    if soft == hard > 1:
        resource.setrlimit(resource.RLIMIT_CPU, (hard - 1, hard))


def _prepare_standard_streams() -> None:
    # A closed stream's number would go to the next file that is opened, which would then get that stream's text.
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        if descriptor == 0:
            sys.stdin = os.fdopen(descriptor)
        elif descriptor == 2:
            sys.stderr = os.fdopen(descriptor, "w", errors="backslashreplace")
    os.close(descriptor)
    if sys.stdout:  # if it is closed, it stays None, and a result that is sent there is refused
        sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # any name, in any locale
