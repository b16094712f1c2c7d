"""Frames and results stand wherever paths do, and every result has one shape."""

import pickle

import pandas as pd
import pytest
from matplotlib.figure import Figure

import cpgkit
from cpgkit import DataError, UsageError

SAMPLES = ("control1", "treatment1")


@pytest.fixture(scope="module")
def divergences(test_data):
    return {name: cpgkit.divergence(test_data / "reference.cov", test_data / f"{name}.cov") for name in SAMPLES}


@pytest.fixture(scope="module")
def results(test_data, divergences):
    ratios = cpgkit.cpgoe(test_data / "mosaic.fa.gz")
    matrix = cpgkit.matrix(test_data / "calls.cov.gz", test_data / "genome.gff3.gz", cpgkit.MatrixOptions(bin_size=10))
    models = cpgkit.gof(divergences)
    control, treatment = ({name: divergences[name]} for name in SAMPLES)
    genes = pd.read_table(test_data / "gene_table.tsv")
    return {
        "cpgoe": ratios,
        "kde": cpgkit.kde(ratios),
        "calibrate": cpgkit.calibrate(genes, cpgkit.CalibrateOptions(*genes.columns[-2:])),
        "matrix": matrix,
        "compare": cpgkit.compare(matrix),
        "divergence": divergences["control1"],
        "gof": models,
        "dmp": cpgkit.dmp(models=models, controls=control, treatments=treatment),
    }


@pytest.mark.parametrize("tool", ["cpgoe", "kde", "calibrate", "matrix", "compare", "divergence", "gof", "dmp"])
def test_one_shape(results, tool, tmp_path):
    result = pickle.loads(pickle.dumps(results[tool]))
    assert isinstance(next(iter(result.tables.values())), pd.DataFrame)
    assert all(isinstance(figure, Figure) for figure in result.figures.values())
    assert result.answer
    assert "read" in set(result.notes["kind"])
    result.save(tmp_path)
    assert len(pd.read_table(tmp_path / f"{tool}_notes.tsv")) == len(result.notes)


def test_saving_a_frame_writes_the_commands_file(results, run, test_data, tmp_path):
    run(
        "divergence",
        "--reference",
        test_data / "reference.cov",
        "--sample",
        test_data / "control1.cov",
        "-o",
        tmp_path / "x",
    )
    results["divergence"].save(tmp_path / "saved")
    assert (tmp_path / "saved/divergence.tsv").read_text() == (tmp_path / "x").read_text()


def test_gene_ids_and_column_names_survive(results, test_data):
    ratios = results["cpgoe"]
    for given in (ratios, ratios.set_index("name"), ratios.set_index("name")["CpG_oe"]):
        assert set(ratios["name"]) <= set(cpgkit.kde(given, cpgkit.KdeOptions(classes=True)).table("classes")["name"])
    assert results["kde"].methylation["sample"].tolist() == ["mosaic"]
    assert set(results["gof"].models["column"]) == {"hdiv"}
    assert (
        results["calibrate"].genes["name"].tolist() == pd.read_table(test_data / "gene_table.tsv").iloc[:, 0].tolist()
    )


def test_calls_and_annotations_that_were_read_give_what_their_files_give(results, test_data):
    reference, sample = (cpgkit.read_calls(test_data / f"{name}.cov") for name in ("reference", "control1"))
    pd.testing.assert_frame_equal(cpgkit.divergence(reference, sample), results["divergence"])
    calls, genes = cpgkit.read_calls(test_data / "calls.cov.gz"), cpgkit.read_annotation(test_data / "genome.gff3.gz")
    pd.testing.assert_frame_equal(
        cpgkit.matrix({"a": calls}, genes, cpgkit.MatrixOptions(bin_size=10)), results["matrix"]
    )


def test_dmp_finds_the_same_from_results_as_from_their_files(results, divergences, tmp_path):
    for name, frame in divergences.items():
        frame.save(None, paths={"sites": tmp_path / f"{name}.tsv"})
    control, treatment = (tmp_path / f"{name}.tsv" for name in SAMPLES)
    cpgkit.gof([control, treatment]).save_models(tmp_path / "models.tsv")
    from_files = cpgkit.dmp(models=tmp_path / "models.tsv", controls=control, treatments=treatment).dmps
    assert len(from_files) > 10
    assert from_files["pos"].tolist() == results["dmp"].dmps["pos"].tolist()


@pytest.mark.parametrize(("name", "start"), [("k.svg", b"<?xml"), ("k.PNG", b"\x89PNG"), ("k.pdf", b"%PDF")])
def test_a_figure_has_the_format_that_its_name_says(results, tmp_path, name, start):
    results["kde"].save_figure(tmp_path / name)
    results["kde"].figure("cleaning").save_figure(tmp_path / f"cleaning.{name}")
    assert (tmp_path / name).read_bytes().startswith(start)
    assert (tmp_path / f"cleaning.{name}").read_bytes().startswith(start)


def test_a_result_is_not_saved_over_its_input(test_data, tmp_path):
    (tmp_path / "modes.tsv").write_bytes((test_data / "mosaic.tsv").read_bytes())
    with pytest.raises(UsageError, match="would overwrite the input"):
        cpgkit.kde(tmp_path / "modes.tsv").save(tmp_path)


def test_the_wrong_result_or_object_is_named(results):
    with pytest.raises(DataError, match="this is a table of ratios, not a divergence table"):
        cpgkit.gof(results["cpgoe"])
    with pytest.raises(DataError, match="is not data"):
        cpgkit.compare(print)
