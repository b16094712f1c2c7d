"""Each workflow's lint, its own test, and the report of that run."""

import re

import pytest

from harness.history import import_workflow
from harness.iwc import export
from harness.paths import WORKFLOWS
from harness.planemo import problems
from harness.processes import run


def test_the_workflows_pass_the_iwcs_lint(folder):
    """Both as they are and as they are submitted."""
    exported = [export(path, folder / "iwc") for path in WORKFLOWS.values()]
    linted = run(
        "planemo", "workflow_lint", "--iwc", *(path.parent for path in WORKFLOWS.values()), *exported, folder=folder
    )
    assert linted.returncode == 0, linted.stdout


@pytest.mark.parametrize("name", WORKFLOWS)
def test_every_setting_is_stated(galaxy, name):
    """Otherwise Galaxy greets the user with warnings about a changed tool."""
    imported = import_workflow(galaxy, WORKFLOWS[name])
    opened = galaxy.make_get_request(f"{galaxy.url}/workflows/{imported['id']}/download?style=editor").json()
    assert opened["upgrade_messages"] == {}


@pytest.mark.parametrize("name", WORKFLOWS)
def test_planemo_test(workflow_results, name):
    assert workflow_results[name]
    assert not (found := problems(workflow_results[name])), "\n\n".join(found)


@pytest.mark.parametrize("name", WORKFLOWS)
def test_report_shows_every_figure(galaxy, workflow_results, name):
    invocation = workflow_results[name][0]["data"]["invocation_details"]["details"]["invocation_id"]
    report = galaxy.invocations.get_invocation_report(invocation)["markdown"]
    shown = set(re.findall(r'history_dataset_as_image\(invocation_id=\w+, output="([^"]+)"', report))
    outputs = galaxy.invocations.show_invocation(invocation)["outputs"]
    datatypes = {label: galaxy.datasets.show_dataset(output["id"])["extension"] for label, output in outputs.items()}
    assert shown == {label for label, datatype in datatypes.items() if datatype == "png"}
    assert shown


def test_one_bad_fasta_holds_up_no_other(history, test_data):
    files = [("bee", test_data / "mosaic.fa.gz"), ("enzymes", test_data / "protein.fa")]
    species = history.collect({name: history.upload(path) for name, path in files})
    invocation = history.invoke(WORKFLOWS["methylation-type"], {"Sequences": species}, may_fail=["cpgkit_cpgoe"])
    calls = history.content(invocation["outputs"]["Methylation types"]).decode()
    assert re.search(r"^bee\t\d+\t2\tmosaic\t", calls, re.M)
    assert re.search(r"^enzymes\t.*\tfailed\t.*protein", calls, re.M)
