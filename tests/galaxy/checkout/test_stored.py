"""What users saved with 0.1.0 works in a Galaxy that has only this version: its workflows, and its files."""

import re

from harness.paths import ROOT

STORED = ROOT / "tests" / "stored" / "0.1.0"


def text(history, dataset):
    return history.content(dataset).decode()


def collection(history, folder, datatype, *files):
    datasets = history.link_all([(file, folder / file) for file in files], datatype)
    return history.collect(dict(zip(files, datasets, strict=True)))


def run_saved(history, name, inputs):
    return history.invoke(STORED / "workflows" / f"{name}.gxwf.yml", inputs)["outputs"]


def test_the_workflow_for_the_methylation_type(history, test_data):
    outputs = run_saved(
        history, "methylation-type", {"Sequences": collection(history, test_data, "fasta.gz", "mosaic.fa.gz")}
    )
    assert re.search(r"^mosaic\.fa\.gz\t\d+\t2\tmosaic\t", text(history, outputs["Methylation types"]), re.M)


def test_the_workflow_for_a_boundary(history, test_data):
    inputs = {
        "Methylation calls": history.link(test_data / "calls.cov.gz", "tabular.gz"),
        "Annotation": history.link(test_data / "genome.gff3.gz", "gff3.gz"),
        "Bases in each column": 10,
    }
    outputs = run_saved(history, "boundary-comparison", inputs)
    assert re.search(r"^paired\t\S+\t\S+\t0\.\d+\t0\.\d+\t", text(history, outputs["Summary"]), re.M)


def test_the_workflow_for_dmps(history, test_data):
    files = {"Reference": "reference.cov", "Controls": "control1.cov", "Treatments": "treatment1.cov"}
    inputs = {label: collection(history, test_data, "tabular", file) for label, file in files.items()}
    outputs = run_saved(history, "differential-methylation", inputs)
    assert text(history, outputs["DMPs"]).count("treatment1.cov\ttreatment\t") > 30
    assert history.content(outputs["Cut-point figure"]).startswith(b"\x89PNG")


def test_a_column_that_a_workflow_chose_is_still_read(history, test_data):
    inputs = {"ratios": history.link(test_data / "gene_table.tsv", "tabular"), "advanced|column": "ratio"}
    assert "\tmosaic\t" in text(history, history.run("cpgkit_kde", inputs)["methylation"])


def test_tables_of_ratios(history):
    tables = [history.upload(STORED / name) for name in ("ratios.tsv", "ratios_detailed.tsv.gz")]
    calls = text(history, history.run("cpgkit_kde", {"ratios": {"values": tables}})["methylation"])
    assert len(calls.splitlines()) == 3
    assert "\tfailed\t" not in calls


def test_a_matrix(history):
    summary = history.run("cpgkit_compare", {"matrix": history.upload(STORED / "matrix.tsv")})["summary"]
    assert re.search(r"^naive\t0\.\d+\t0\.\d+\t.*\tmatrix$", text(history, summary), re.M)


def test_divergences_and_their_models(history):
    files = {"design|control": "control1.tsv.gz", "design|treatment": "treatment1.tsv.gz", "models": "models.tsv"}
    inputs = {field: history.upload(STORED / name) for field, name in files.items()}
    assert text(history, history.run("cpgkit_dmp", inputs)["dmps"]).count("\ttreatment\t") > 30
