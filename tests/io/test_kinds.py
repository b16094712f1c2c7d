"""Every table that a tool writes is known for what it is, and the remedy names the tool to run first."""

import pytest

from cpgkit import DataError
from cpgkit.io import kinds

PLANTS = "{plant_wt1.CX_report.txt.gz} {plant_wt2.CX_report.txt.gz} {plant_mutant.CX_report.txt.gz}"
JOBS = (
    "kde {mosaic.tsv} -B -r 50 --classes --mode-counts",
    f"levels --calls {PLANTS} --annotation {{plant.gff3}}",
    f"profile --calls {PLANTS} --annotation {{plant.gff3}}",
    "diff --control {diff_control1.cov.gz} {diff_control2.cov.gz} --treatment {diff_heat1.cov.gz} {diff_heat2.cov.gz} "
    "--annotation {diff_genes.gff3}",
    "compare {matrix.tsv}",
    "compare --control {matrix_control1.tsv} --treatment {matrix_mutant1.tsv}",
    "gof {control1.tsv}",
    "dmp --control {control1.tsv} --treatment {treatment1.tsv} --models {models.tsv} --rule cut-point "
    "--annotation {experiment_genes.gff3}",
)
INPUTS_OF_OTHERS = {"classes.tsv": kinds.GENE_CLASSES, "gene_levels.tsv": kinds.GENE_LEVELS, "models.tsv": kinds.MODELS}


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.split()[0])
def test_each_table_is_put_down_to_its_tool(run, test_data, tmp_path, job):
    command, *words = (test_data / word[1:-1] if word[0] == "{" else word for word in job.split())
    run(command, *words, "--out-dir", tmp_path)
    tables = [path for path in tmp_path.iterdir() if path.suffix in (".tsv", ".csv")]
    assert len(tables) > 1
    expected = INPUTS_OF_OTHERS | {f"{command}_notes.tsv": kinds.NOTES}
    for path in tables:
        found = kinds.identify(path)
        assert found, path.read_text().partition("\n")[0]
        assert found == expected[path.name] if path.name in expected else f"'cpgkit {command}'" in found.noun, path


@pytest.mark.parametrize(
    ("name", "wanted", "message"),
    [
        ("control1.cov", kinds.DIVERGENCES, "methylation calls, not a divergence table. Run 'cpgkit divergence' on it"),
        ("control1.cov", kinds.MODELS, "Run 'cpgkit divergence' on it first, then 'cpgkit gof'."),
        ("calls.cov.gz", kinds.MATRIX, "Run 'cpgkit matrix' on it first."),
        ("known.fa", kinds.RATIOS, "a FASTA file, not a table of ratios. Run 'cpgkit cpgoe' on it first."),
        ("matrix.tsv", kinds.MODELS, "Give the one that 'cpgkit gof' makes from a divergence table."),
        ("genome.bed", kinds.CALLS, "an annotation, not a file of methylation calls"),
        ("genome.gff3.gz", kinds.FASTA, "an annotation, not a FASTA file"),
    ],
)
def test_the_remedy(test_data, name, wanted, message):
    with pytest.raises(DataError) as refusal:
        kinds.require_kind(test_data / name, wanted)
    assert message in refusal.value.cause


def test_a_fasta_file_that_galaxy_made_a_table_of(tmp_path):
    (converted := tmp_path / "x").write_text(f"gene1 kinase\t{'ACgt' * 30}\n" * 3)
    assert kinds.identify(converted) == kinds.FASTA


def test_a_table_from_elsewhere_is_left_to_its_reader(test_data, tmp_path):
    (scored := tmp_path / "x").write_text("chr1\t0\t900\tgene1\t0.71\t+\n" * 5)
    assert (kinds.identify(scored), kinds.identify(test_data / "gene_table.tsv")) == (None, None)
