"""The command as a whole process: its threads, its signals and its exit."""

import gc
import os
import signal
import sys
from contextlib import suppress
from typing import NoReturn

from cpgkit.cli.main import main


def launch(command: str | None = None) -> NoReturn:
    """Run as a whole process. The scripts name their command; ``cpgkit`` takes it from its arguments."""
    # The tools share out their own work, so BLAS threads would only exceed the cores granted.
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"):
        os.environ[variable] = "1"
    gc.set_threshold(200_000)  # at the usual pace, collecting takes a tenth of a small job, to free next to nothing
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]  # any name, in any locale
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled job tidies up as Ctrl-C does
    status = main([command, *sys.argv[1:]] if command else sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Every file is closed by now. A normal exit would wait for busy threads, and take 0.1 s to unload libraries.
    os._exit(status)
