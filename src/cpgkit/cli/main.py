"""The ``cpgkit`` command: picks the tool, and turns expected failures into one message and an exit status."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from cpgkit import __version__
from cpgkit.cli.arguments import Parser
from cpgkit.core.errors import DataError, UsageError

COMMANDS = {
    "cpgoe": "CpG observed/expected ratios of sequences, or of a genome's features",
    "kde": "find the modes of those ratios, and call the methylation type",
    "calibrate": "check ratios against measured methylation, and find the best cut-off",
    "matrix": "line up methylation levels around boundaries such as intron-exon",
    "compare": "compare the two sides of a boundary, free of Simpson's paradox",
    "divergence": "how far a sample's methylation is from a reference, at each cytosine",
    "gof": "choose the noise model that fits those divergences best",
    "dmp": "find differentially methylated positions under that model",
}

log = logging.getLogger("cpgkit")


def main(argv: Sequence[str]) -> int:
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        _run(argv)
    except UsageError as error:
        return _fail(str(error), 2)
    except DataError as error:
        return _fail(str(error), 1)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(f"the results cannot be written ({error}). Check the free space and the permissions.", 1)
    except MemoryError:
        return _fail("the memory ran out. Give the job more memory, or a smaller input.", 1)
    except KeyboardInterrupt:
        return _fail("interrupted.", 128 + signal.SIGINT)
    finally:
        log.removeHandler(handler)
    return 0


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


def _run(argv: Sequence[str]) -> None:
    listing = "".join(f"\n  {name:<12}{summary}" for name, summary in COMMANDS.items())
    top = Parser(
        prog="cpgkit",
        description=f"Predict, compare and model DNA methylation.\n\ncommands:{listing}",
        epilog="'cpgkit COMMAND --help' describes a command.",
    )
    top.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="one of the above")
    top.add_argument("-h", "--help", action="help", help="show this help")
    top.add_argument("--version", action="version", version=__version__)
    name = top.parse_args(argv[:1]).command

    # A command's module imports its API only when run, so help is quick and the thread limit below takes hold.
    command = import_module(f"cpgkit.cli.{name}")
    parser = Parser(prog=f"cpgkit {name}", description=command.__doc__)
    command.configure(parser)
    parser.add_standard_options()
    # Options may stand between files, except that argparse then forgets a "--" before names such as "-x".
    arguments = (parser.parse_args if "--" in argv else parser.parse_intermixed_args)(argv[1:])
    os.environ["POLARS_MAX_THREADS"] = str(arguments.threads)
    command.run(arguments)


def _fail(message: str, status: int) -> int:
    log.error("cpgkit: error: %s", message)
    return status
