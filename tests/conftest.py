import os
from pathlib import Path
from typing import NamedTuple

import pytest

from cpgkit.cli.main import main


class Finished(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(scope="session")
def reference():
    """The folder of public data and right answers, which is not part of the project."""
    folder = os.environ.get("CPGKIT_REFERENCE")
    if not folder:
        if os.environ.get("CI"):
            pytest.fail("CPGKIT_REFERENCE is not set, and in CI no test may be skipped for want of its data")
        pytest.skip("CPGKIT_REFERENCE is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def test_data():
    return Path(__file__).parents[1] / "test-data"


@pytest.fixture
def run(capfd):
    """Run a command in this process, and require its exit status."""

    def run_command(*arguments, status=0):
        finished = Finished(main([str(argument) for argument in arguments]), *capfd.readouterr())
        assert finished.status == status, finished.err
        return finished

    return run_command
