"""Fuzz one reader: ``python -m tests.fuzz READER FOLDER [libFuzzer options]``, with atheris installed.

A reader may refuse any input, but only with a DataError. Each other failure is saved once in FOLDER.
"""

import gzip
import logging
import sys
import tempfile
import traceback
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["cpgkit"]):
    from cpgkit import CallsOptions, CpgoeOptions, DataError, DmpOptions
    from cpgkit.api.calls import open_methylome
    from cpgkit.api.cpgoe import ratio_blocks
    from cpgkit.io.annotation import features, read_annotation
    from cpgkit.io.stored import divergences, genes, matrix_reader, models, ratios

from simulate import genomes, methylomes
from tests.io.calls.test_bigwig import one_section

GENOME = genomes.make_genome(1, seed=1, chromosomes=1)
SITES = methylomes.make_methylome(GENOME, seed=1, length=90)


def example(name, lines):
    data = (Path(__file__).parents[1] / "test-data" / name).read_bytes()
    return "".join((gzip.decompress(data) if name.endswith(".gz") else data).decode().splitlines(True)[:lines])


def bigwig_seeds():
    with tempfile.TemporaryDirectory() as folder:
        return [one_section(Path(folder, "x"), compressed).read_bytes() for compressed in (False, True)]


def read_fasta(path, choice):
    settings = [{"contexts": ("CpG", "CHG"), "detailed": True}, {"repeats": True}, {"window": 10, "step": 3}][
        choice % 3
    ]
    list(ratio_blocks(path, CpgoeOptions(min_length=1, **settings), None, 1))


def read_table(path, choice):
    [
        lambda: ratios.read_samples(path, "x", None, with_sequences=True),
        lambda: genes.once_each(genes.read_gene_values(path, {"ratio": "2", "level": "3"}), "level", "x"),
        lambda: divergences.read_values(path, None, 1),
        lambda: list(divergences.read_sites(path, "hdiv", 1)),
    ][choice % 4]()


def read_calls(path, choice):
    with open_methylome([path], CallsOptions(merge_strands=choice % 5 == 0), 1) as methylome:
        methylome.pooled()


def read_features(path, choice):
    annotation = read_annotation(path)
    annotation.cds_ends.rows()
    features.select_features(annotation, [None, "gene", "intron", "promoter", "exon"][choice % 5], False, 10)


READERS = {
    "fasta": (read_fasta, [example("known.fa", 30), ">a b\nacgtNN-RY\r\nCGu\n>c\n"]),
    "table": (
        read_table,
        [example("mosaic.tsv", 6), example("gene_table.tsv", 6), example("control1.tsv", 4), 'T\n"a";0,5\n'],
    ),
    "calls": (
        read_calls,
        [methylomes.calls_text(SITES, form)[:700].rpartition("\n")[0] for form in methylomes.FORMATS],
    ),
    "bigwig": (read_calls, bigwig_seeds()),
    "annotation": (
        read_features,
        [write(GENOME.genes) for write in (genomes.gff3_text, genomes.gtf_text, genomes.bed12_text)],
    ),
    "matrix": (
        lambda path, choice: matrix_reader.read_matrix(
            path, matrix_reader.MatrixReading(sample="1" if choice % 2 else None, percent=choice % 2)
        ),
        ["region\t-2\t-1\t0\t1\na\tNA\t0.5\t1\tNA\nb\t0\tnan\tNA\t0.25\n", example("deeptools_matrix.gz", 3)],
    ),
    "models": (lambda path, _: models.read_models(path, ["control1"], DmpOptions()), [example("models.tsv", 7)]),
}

if __name__ == "__main__":
    logging.disable()
    read, seeds = READERS[sys.argv[1]]
    folder = Path(sys.argv[2])
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed{number}").write_bytes(seed if isinstance(seed, bytes) else seed.encode())

    def attempt(data):
        (folder / "input").write_bytes(data)
        try:
            read(folder / "input", len(data))
        except DataError:
            pass
        except BaseException as error:  # a panic in Polars is not an Exception
            place = [frame for frame in traceback.extract_tb(error.__traceback__) if "cpgkit" in frame.filename][-1]
            saved = folder / f"failure-{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not saved.exists():
                saved.write_bytes(data)

    atheris.Setup([sys.argv[0], str(folder / "corpus"), *sys.argv[3:]], attempt)
    atheris.Fuzz()
