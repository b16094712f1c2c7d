"""planemo's lint, and the tests inside the wrappers."""

import pytest

from cpgkit.cli.main import COMMANDS
from harness.paths import WRAPPERS
from harness.planemo import problems
from harness.processes import run


def test_planemo_lint(folder):
    linted = run("planemo", "lint", "--skip", "BioToolsValid", *WRAPPERS, folder=folder)  # that check calls bio.tools
    assert linted.returncode == 0, linted.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_planemo_test(tool_results, command):
    assert not (found := problems(tool_results[command])), "\n\n".join(found)
    assert {result["data"]["job"]["state"] for result in tool_results[command]} == {"ok", "error"}
