"""What users stored with an earlier release opens, whole. The files in stored/ are never written again."""

import hashlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import yaml

import cpgkit
from harness.paths import WRAPPERS

STORED = Path(__file__).with_name("stored") / "0.1.0"


def test_the_files_are_those_that_the_release_wrote():
    sums = dict(reversed(line.split()) for line in (STORED / "SHA256SUMS").read_text().splitlines())
    assert len(sums) == 9
    assert {name: hashlib.sha256((STORED / name).read_bytes()).hexdigest() for name in sums} == sums


def test_a_matrix():
    cells = pd.read_table(STORED / "matrix.tsv", index_col="region")
    profile = cpgkit.compare(STORED / "matrix.tsv").profile
    assert profile["position"].tolist() == list(map(int, cells.columns))
    assert profile["n"].tolist() == cells.count().tolist()
    np.testing.assert_allclose(profile["naive"], cells.mean())


@pytest.mark.parametrize("name", ["ratios.tsv", "ratios_detailed.tsv.gz"])
def test_a_table_of_ratios(name):
    result = cpgkit.kde(STORED / name)
    assert result.table("cutoffs")["no.obs.raw"].tolist() == [len(pd.read_table(STORED / name))]
    assert result.methylation["call"].tolist() == ["mosaic"]


def test_a_divergence_table():
    positive = (pd.read_table(STORED / "control1.tsv.gz")["hdiv"] > 0).sum()
    assert set(cpgkit.gof(STORED / "control1.tsv.gz").models["n"]) == {positive}


@pytest.mark.parametrize("rule", ["fdr", "cut-point"])
def test_models_with_their_tables(rule):
    tables = {name: STORED / f"{name}.tsv.gz" for name in ("control1", "treatment1")}
    result = cpgkit.dmp(
        options=cpgkit.DmpOptions(rule=rule),
        models=STORED / "models.tsv",
        controls=tables["control1"],
        treatments=tables["treatment1"],
    )
    models = pd.read_table(STORED / "models.tsv").query("choice == 'best'").set_index("sample")
    for name, path in tables.items():
        divergences = pd.read_table(path)["hdiv"]
        row = result.summary.set_index("sample").loc[name]
        assert (row["model"], row["sites"]) == (models.loc[name, "model"], len(divergences))
        assert row["potential_dmps"] == (divergences > models.loc[name, "critical_value"]).sum()


@pytest.mark.parametrize("path", sorted(STORED.glob("workflows/*.yml")), ids=lambda path: path.name)
def test_a_workflow_finds_its_tools_and_their_outputs(path):
    """The tests in galaxy/ also run these workflows."""
    tools = {tool.get("id"): tool for tool in (ElementTree.parse(wrapper).getroot() for wrapper in WRAPPERS)}
    workflow = yaml.safe_load(path.read_text())
    ours = {name: step for name, step in workflow["steps"].items() if step["tool_id"].startswith("cpgkit")}
    assert ours
    assert {step["tool_id"] for step in ours.values()} <= tools.keys()
    for output in workflow["outputs"].values():
        step, name = output["outputSource"].rsplit("/", 1)
        if step in ours:
            outputs = tools[ours[step]["tool_id"]].find("outputs")
            assert name in {element.get("name", element.get("macro")) for element in outputs}
