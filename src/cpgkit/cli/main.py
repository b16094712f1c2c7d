"""The ``cpgkit`` command: picks the tool, and turns expected failures into one message and an exit status."""

import logging
import os
import signal
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from cpgkit import __version__
from cpgkit.cli.arguments import Parser
from cpgkit.cli.foreseen import require_free_folder
from cpgkit.core.errors import DataError, UsageError
from cpgkit.core.ledger import Ledger, log, recording

if TYPE_CHECKING:
    from cpgkit.cli.galaxy import GalaxyJob

COMMANDS = {
    "cpgoe": "CpG observed/expected ratios of sequences, or of a genome's features",
    "kde": "call a species' methylation type, from its sequences or those ratios",
    "calibrate": "check ratios against measured methylation, and find the best cut-off",
    "levels": "how methylated each sample is, and whether replicates agree",
    "profile": "mean methylation along genes, transposons or other regions",
    "diff": "find the sites, regions and genes that differ between groups",
    "matrix": "line up methylation levels around boundaries such as intron-exon",
    "compare": "compare the two sides of a boundary, free of Simpson's paradox",
    "divergence": "how far a sample's methylation is from a reference, at each cytosine",
    "gof": "choose the noise model that fits those divergences best",
    "dmp": "find each individual's differentially methylated positions",
}


def main(argv: Sequence[str]) -> int:
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    # Its notes about font caches and substitutes would bury the tools' own messages.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    job = None
    try:
        argv, job = _split_off_galaxy_job(argv)
        with recording(Ledger(logs=False, reword=job.reworded_note) if job else Ledger()) as ledger:
            _run(argv, ledger, job)
    except UsageError as error:
        return _fail(str(error), 2, job)
    except DataError as error:
        return _fail(str(error), 1, job)
    except BrokenPipeError:
        return 128 + signal.SIGPIPE
    except OSError as error:
        return _fail(f"the results cannot be written ({error}). Check the free space and the permissions.", 1, job)
    except MemoryError:
        return _fail("the memory ran out. Give the job more memory, or a smaller input.", 1, job)
    except KeyboardInterrupt:
        return _fail("interrupted.", 128 + signal.SIGINT, job)
    finally:
        log.removeHandler(handler)
    return 0


def _split_off_galaxy_job(argv: Sequence[str]) -> tuple[Sequence[str], "GalaxyJob | None"]:
    """The wrappers' ``--galaxy FILE`` is read before the other options, whose faults it puts into words."""
    if "--galaxy" not in argv[:-1]:
        return argv, None
    from cpgkit.cli.galaxy import GalaxyJob

    place = argv.index("--galaxy")
    job = GalaxyJob(argv[place + 1])
    return job.command_line([*argv[:place], *argv[place + 2 :]]), job


def _run(argv: Sequence[str], ledger: Ledger, job: "GalaxyJob | None") -> None:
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
    require_free_folder(name, arguments)
    result = command.run(arguments)
    if job:
        job.report_success(result.answer, ledger.warnings)
    elif ledger.wrote_stdout or "out_dir" not in arguments:
        log.info("%s", result.answer)
    else:
        print(result.answer)


def _fail(message: str, status: int, job: "GalaxyJob | None") -> int:
    if job:
        job.report_failure(message)
    else:
        log.error("cpgkit: error: %s", message)
    return status
