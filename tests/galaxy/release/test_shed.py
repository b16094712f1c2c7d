"""The repository's lint, and every tool's tests after an install from the Tool Shed."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import bioblend
import pytest
from bioblend.galaxy import GalaxyInstance

from cpgkit.cli.main import COMMANDS
from harness.history import History
from harness.paths import JOBS_BIN, ROOT, SERVER_BIN
from harness.planemo import installed_tool_test, problems
from harness.processes import run


@pytest.fixture(scope="module")
def results(account, folder):
    tools = [
        tool["id"] for tool in GalaxyInstance(account.url, account.key).tools.get_tools() if "/repos/" in tool["id"]
    ]
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda tool: installed_tool_test(account, tool, folder), tools)
        return {tool.split("/")[-2]: tests for tool, tests in zip(tools, found, strict=True)}


def test_shed_lint(folder):
    # Two call public servers. The third wants the URL to end with the path of the checkout, wherever that is.
    skipped = "version_bumped,BioToolsValid,shed_remote_repository_url"
    linted = run("planemo", "shed_lint", "--tools", "--ensure_metadata", "--skip", skipped, ROOT, folder=folder)
    assert linted.returncode == 0, linted.stdout


@pytest.mark.parametrize(("environment", "module"), [(JOBS_BIN, "cpgkit"), (SERVER_BIN, "polars")])
def test_jobs_can_only_pass_with_the_repository_and_its_requirements(folder, environment, module):
    tried = subprocess.run([environment / "python", "-c", f"import {module}"], cwd=folder, capture_output=True)
    assert b"ModuleNotFoundError" in tried.stderr


def test_an_installed_form_makes_its_checks(account):
    with pytest.raises(bioblend.ConnectionError, match="Choose either one matrix"):
        History(account, "no matrix").run("cpgkit_compare", {})


@pytest.mark.parametrize("command", COMMANDS)
def test_installed_tool(results, folder, command):
    tests = results[f"cpgkit_{command}"]
    assert tests
    assert not (found := problems(tests)), "\n\n".join(found)
    jobs = [test["data"]["job"] for test in tests]
    assert all(f"python '{folder}/" in job["command_line"] for job in jobs)
    # Galaxy records no dependencies for a tool's first job.
    resolvers = {dependency["dependency_type"] for job in jobs for dependency in job["dependencies"]}
    assert resolvers == {"conda" if os.environ.get("CPGKIT_CONDA") else "galaxy_package"}
