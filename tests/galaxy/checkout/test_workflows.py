"""Each workflow's lint, its own test, and the report of that run."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.history import import_workflow
from harness.paths import WORKFLOWS
from harness.planemo import planemo_test, problems
from harness.processes import run


@pytest.fixture(scope="module")
def results(account, folder):
    with ThreadPoolExecutor(len(WORKFLOWS)) as pool:
        return dict(
            zip(
                WORKFLOWS, pool.map(lambda path: planemo_test(account, [path], folder), WORKFLOWS.values()), strict=True
            )
        )


def test_planemo_workflow_lint(folder):
    linted = run("planemo", "workflow_lint", *(path.parent for path in WORKFLOWS.values()), folder=folder)
    assert linted.returncode == 0, linted.stdout


@pytest.mark.parametrize("name", WORKFLOWS)
def test_every_setting_is_stated(galaxy, name):
    """Otherwise Galaxy greets the user with warnings about a changed tool."""
    imported = import_workflow(galaxy, WORKFLOWS[name])
    opened = galaxy.make_get_request(f"{galaxy.url}/workflows/{imported['id']}/download?style=editor").json()
    assert opened["upgrade_messages"] == {}


@pytest.mark.parametrize("name", WORKFLOWS)
def test_planemo_test(results, name):
    assert results[name]
    assert not (found := problems(results[name])), "\n\n".join(found)


@pytest.mark.parametrize("name", WORKFLOWS)
def test_report_shows_every_figure(galaxy, results, name):
    invocation = results[name][0]["data"]["invocation_details"]["details"]["invocation_id"]
    report = galaxy.invocations.get_invocation_report(invocation)["markdown"]
    shown = set(re.findall(r'history_dataset_as_image\(invocation_id=\w+, output="([^"]+)"', report))
    outputs = galaxy.invocations.show_invocation(invocation)["outputs"]
    datatypes = {label: galaxy.datasets.show_dataset(output["id"])["extension"] for label, output in outputs.items()}
    assert shown == {label for label, datatype in datatypes.items() if datatype == "png"}
    assert shown
