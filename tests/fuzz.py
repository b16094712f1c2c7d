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
import numpy as np
import polars as pl

with atheris.instrument_imports(include=["cpgkit"]):
    from cpgkit import CallsOptions, CpgoeOptions, DataError
    from cpgkit.api.calls import open_methylome
    from cpgkit.api.cpgoe import stream_ratios
    from cpgkit.core.coordinates import SequenceIndex
    from cpgkit.core.intervals import Cover
    from cpgkit.io.annotation import features, read_annotation, regions
    from cpgkit.io.calls.options import FORMATS
    from cpgkit.io.exclusions import read_positions
    from cpgkit.io.sheet import read_sheet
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
    list(stream_ratios(path, CpgoeOptions(min_length=1, **settings), None, 1, header=True).blocks)


def read_table(path, choice):
    [
        lambda: ratios.read_samples(path, "x", None, with_sequences=True),
        lambda: genes.read_whole_table(path, "2", genes.LevelsWanted("3", None, "CG"), None),
        lambda: divergences.read_values(path, None, 1),
        lambda: list(divergences.read_sites(path, "hdiv", 1)[0]),
    ][choice % 4]()


def read_calls(path, choice):
    genome = path.with_name("genome.fa")
    if not genome.exists():
        genome.write_text(f">chr1\n{GENOME.sequences['chr1'][:100]}\n")
    settings = [
        {},
        {"context": "all"},
        {"merge_strands": True},
        {"genome": genome, "context": "CHG", "merge_strands": True},
        {"genome": genome, "context": "all"},
        {"format": list(FORMATS)[choice // 7 % len(FORMATS)]},
        {},
    ][choice % 7]
    index = SequenceIndex()
    starts = index.keys(pl.Series(["chr1", "s"]), np.array([2, 2]))
    within = Cover(starts - 9, starts + 50) if choice % 2 else None
    with open_methylome([path], CallsOptions(**settings), 1, index=index, within=within) as methylome:
        methylome.pooled()


def read_features(path, choice):
    annotation = read_annotation(path, class_column=[None, None, "4", "Name"][choice % 4])
    annotation.cds_ends.rows()
    annotation.as_table()
    kind = [None, "gene", "intron", "promoter", "exon"][choice % 5]
    regions.select_regions(annotation, kind, 10)
    features.select_features(annotation, kind, False, 10)


def calls_seeds():
    texts = [methylomes.calls_text(SITES, form) for form in methylomes.FORMATS]
    texts += [methylomes.merged_text(SITES, form) for form in methylomes.MERGED_FORMATS]
    texts.append(texts[-1].partition("\n")[0] + "\nchr1\t5\t9\t2\t8\t4\t0.5\tAAAAACGTTCGAAAA\n")
    return ["".join(text.splitlines(True)[:4]) for text in texts]


READERS = {
    "fasta": (read_fasta, [example("known.fa", 30), ">a b\nacgtNN-RY\r\nCGu\n>c\n"]),
    "table": (
        read_table,
        [
            example("mosaic.tsv", 6),
            example("gene_table.tsv", 6),
            example("control1.tsv", 4),
            'T\n"a";0,5\n',
            '"V1" "V2"\n"1" "a,b" 0.5\n"2" "Total" 1e-04\n',
        ],
    ),
    "calls": (read_calls, calls_seeds()),
    "bigwig": (read_calls, bigwig_seeds()),
    "annotation": (
        read_features,
        [
            *(write(GENOME.genes) for write in (genomes.gff3_text, genomes.gtf_text, genomes.bed12_text)),
            "#CHROM\tSTART\tEND\tSTRAND\tNAME\nc\t100\t700\t-\ta\n",
            "585\tc\t100\t700\tCpG: 60\t600\t60\t400\t20\t66.7\t0.9\n",
            "g\tt\tc\t+\t10\t90\t20\t80\t2\t10,60,\t40,90,\n",
            "c\t.\tregion\t1\t99\t.\t+\t.\tID=c;Is_circular=true\nc\t.\tgene\t80\t120\t.\t+\t.\tID=g\n",
        ],
    ),
    "matrix": (
        lambda path, choice: matrix_reader.read_matrix(
            path, matrix_reader.MatrixReading(sample="1" if choice % 2 else None, percent=choice % 2)
        ),
        ["region\t-2\t-1\t0\t1\na\tNA\t0.5\t1\tNA\nb\t0\tnan\tNA\t0.25\n", example("deeptools_matrix.gz", 3)],
    ),
    "sheet": (lambda path, _: read_sheet(path, ["group", "batch"]), [example("diff_samples.tsv", 7)]),
    "positions": (
        lambda path, _: read_positions(path),
        ["c\t9\t10\n", "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\nc\t10\t.\tC\tT\n"],
    ),
    "models": (lambda path, _: models.read_models(path, ["control1"]), [example("models.tsv", 7)]),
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
