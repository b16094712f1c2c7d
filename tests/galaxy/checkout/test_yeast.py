"""A real FASTA file, from its upload to a figure."""

import csv
import io

import pytest


def test_yeast_goes_through_both_tools(history, reference):
    fasta = history.upload(reference / "data" / "fasta" / "Saccharomyces_cerevisiae.cds.fa.gz")
    ratios = history.run("cpgkit_cpgoe", {"source|fasta": fasta})["ratios"]
    results = history.run("cpgkit_kde", {"ratios": ratios})

    [mode] = csv.DictReader(io.StringIO(history.content(results["modes"]).decode()), delimiter="\t")
    assert mode["sample"] == "Saccharomyces_cerevisiae.cds.fa.gz CpG ratios"
    assert float(mode["position"]) == pytest.approx(0.76, abs=0.01)
    assert b"\tunmethylated\t" in history.content(results["methylation"])
    assert history.content(results["density"]).startswith(b"\x89PNG")
