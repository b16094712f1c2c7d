"""Each case is a fresh process, since one that has loaded NumPy does not fork."""

import subprocess
import sys

import pytest

PRELUDE = """
import os, sys
from cpgkit.core.standby import on_standby, standing_by
MAIN = os.getpid()
def where():
    return os.getpid() == MAIN, "wave" in sys.modules
def dies_elsewhere():
    return "here" if os.getpid() == MAIN else os._exit(1)
"""


def printed(script):
    return subprocess.run([sys.executable, "-c", PRELUDE + script], capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(("threads", "during"), [(2, "False True"), (1, "True False")])
def test_work_goes_to_the_process_that_loaded_the_module_only_within_the_block(threads, during):
    script = f"with standing_by('wave', threads={threads}): print(*on_standby(where))\nprint(*on_standby(where))"
    assert printed(script).splitlines() == [during, "True False"]


def test_work_is_done_here_once_the_standby_has_died():
    script = "with standing_by(threads=2): print(on_standby(dies_elsewhere), on_standby(dies_elsewhere))"
    assert printed(script) == "here here\n"
