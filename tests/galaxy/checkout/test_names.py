"""Sample names stay text, from a real collection to the tables."""

import csv
import io

import pytest

from harness.history import JobFailed

NAMES = [
    'it\'s "quoted"',
    "$HOME ${x} `touch ran` $(touch ran); #if",
    "tab\there",
    "Café 蜜蜂",
    "--out-dir",
    "=1+1",
    "back\\slash/../x",
]
# A tab would split the cell, and an apostrophe keeps a spreadsheet from running one.
WRITTEN = [*NAMES[:2], "tab here", NAMES[3], "'--out-dir", "'=1+1", NAMES[6]]


def samples_in(history, table):
    rows = csv.DictReader(io.StringIO(history.content(table).decode()), delimiter="\t")
    return list(dict.fromkeys(row["sample"] for row in rows))


def test_kde_keeps_names(history, test_data):
    ratios = history.collect(dict.fromkeys(NAMES, history.link(test_data / "mosaic.tsv", "tabular")))
    results = history.run("cpgkit_kde", {"ratios": ratios})
    assert samples_in(history, results["methylation"]) == WRITTEN
    assert history.content(results["overview"]).startswith(b"\x89PNG")
    [job] = history.galaxy.jobs.get_jobs(history_id=history.id, tool_id="cpgkit_kde")
    assert "touch" not in history.galaxy.jobs.show_job(job["id"], full_details=True)["command_line"]


def test_names_pass_from_divergence_through_gof_to_dmp(history, test_data):
    files = [(name, test_data / f"{name}.cov") for name in ("reference", "control1", "treatment1")]
    reference, control, treatment = history.link_all(files, "tabular")
    calls = history.collect({NAMES[1]: control, NAMES[5]: treatment})
    mapped = history.run("cpgkit_divergence", {"reference": reference, "sample": {"batch": True, "values": [calls]}})
    models = history.run("cpgkit_gof", {"samples": mapped["divergences"]})["models"]
    inputs = {"design|kind": "samples", "design|samples": mapped["divergences"], "models": models}
    assert samples_in(history, history.run("cpgkit_dmp", inputs)["summary"]) == [WRITTEN[1], WRITTEN[5]]


def test_a_datasets_name_and_a_typed_one_stay_as_they_are(history, test_data):
    [bee] = history.link_all([("l'abeille 蜜蜂", test_data / "mosaic.tsv")], "tabular")
    other = history.link(test_data / "methylated.tsv", "tabular")
    inputs = {"ratios": {"values": [bee, other]}, "naming_0|dataset": other, "naming_0|sample_name": 'Café\'s "5±"'}
    table = history.run("cpgkit_kde", inputs)["methylation"]
    assert samples_in(history, table) == ["l'abeille 蜜蜂", 'Café\'s "5±"']
    assert history.galaxy.datasets.show_dataset(table["id"])["name"].endswith("l'abeille 蜜蜂 and Café's \"5±\"")


def test_two_samples_with_one_name_are_refused(history, test_data):
    twins = history.link_all([("bee", test_data / "mosaic.tsv"), ("bee", test_data / "methylated.tsv")], "tabular")
    with pytest.raises(JobFailed, match="2 samples are named 'bee'"):
        history.run("cpgkit_kde", {"ratios": {"values": twins}})
