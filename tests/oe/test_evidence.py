"""The codon counts, their spread and the search for copies, against plain versions."""

import random
import re
from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pytest

import cpgkit
from cpgkit import CpgoeOptions
from cpgkit.core.ratio_sample import CODON_COLUMNS
from cpgkit.io.sequence import fasta
from cpgkit.oe.spread import codon_evidence
from simulate.coding import UNMETHYLATED, Transcriptome, coding_sequences, misread, noncoding, reverse_complement
from simulate.sequences import fasta_text, write_text


def slow_pairs(codons):
    pairs = Counter(f"{codon[2]}3p{following[0]}" for codon, following in pairwise(codons))
    return [pairs[name] if len(codons) >= 150 else -1 for name in CODON_COLUMNS]


def slow_longest_stretch(bases):
    bases = re.sub("[-.]", "", bases.upper().replace("U", "T"))
    stretches = []
    for strand, text in enumerate((bases, reverse_complement(bases))):
        for frame in range(3):
            run = []
            for start in range(frame, len(text) + 3, 3):
                codon = text[start : start + 3]
                if re.fullmatch("[ACGT]{3}", codon) and codon not in ("TAA", "TAG", "TGA"):
                    run.append(codon)
                else:
                    stretches.append((-len(run), strand, start, run))
                    run = []
    return min(stretches)[-1]


def counts_of(table):
    return table[CODON_COLUMNS].fillna(-1).to_numpy().tolist()


@pytest.mark.parametrize("seed", range(20))
def test_any_chunk_size_and_line_width_gives_the_slow_counts(seed, tmp_path, monkeypatch):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    genes = coding_sequences(Transcriptome(codons=(146, 200), untranslated=70, either_strand=True), 12, seed)
    sequences = [
        *genes.values(),
        *(noncoding(chance.choice([1, 449, 450, 453, 2000]), 0.85, numbers) for _ in range(12)),
    ]
    for place in chance.sample(range(24), 10):
        cut = chance.randrange(len(sequences[place]) + 1)
        sequences[place] = sequences[place][:cut] + chance.choice(["N", "r", "--", "."]) + sequences[place][cut:]
    sequences = [chance.choice([bases, bases.lower(), bases.replace("T", "U")]) for bases in sequences]
    chance.shuffle(sequences)
    text = fasta_text((("GCC" * 200, bases) for bases in sequences), chance.choice([1, 60, 64, 9999]))
    path = write_text(tmp_path / "x", text.rstrip())
    whole = cpgkit.cpgoe(path, CpgoeOptions(min_length=1))
    assert counts_of(whole) == [slow_pairs(slow_longest_stretch(bases)) for bases in sequences]

    monkeypatch.setattr("cpgkit.api.cpgoe.read_chunks", partial(fasta.read_chunks, size=chance.choice([50, 3000])))
    monkeypatch.setattr("cpgkit.oe.ratio_table._BATCH_SEQUENCES", 3)
    assert cpgkit.cpgoe(path, CpgoeOptions(min_length=1), threads=2).equals(whole)


def test_a_scaffold_is_no_gene(tmp_path):
    gene = coding_sequences(UNMETHYLATED, 1, 1)["gene1"]
    records = [("a", gene), ("scaffold", gene * 8000), ("b", gene), ("contig", gene * 400)]
    table = cpgkit.cpgoe(write_text(tmp_path / "x", fasta_text(records)))
    assert list(table["C3pG"].notna()) == [True, False, True, False]
    assert list(table["length"]) == [len(bases) for _, bases in records]


def test_an_annotated_cds_counts_whole_in_its_own_frame(tmp_path):
    gene = coding_sequences(Transcriptome(gc=0.3, codons=(300, 301)), 1, 1)["gene1"]
    ciliate = gene[:300] + "TAA" + gene[300:600] + "TAG" + gene[600:]
    records = {"whole": gene, "ciliate": ciliate, "partial": "GC" + gene[3:]}
    gff = "".join(f"{name}\tx\tCDS\t1\t{len(bases)}\t.\t+\t.\tID={name}\n" for name, bases in records.items())
    genome, annotation = write_text(tmp_path / "g", fasta_text(records.items())), write_text(tmp_path / "a", gff)
    expected = [slow_pairs(re.findall("...", bases[:-3])) for bases in (gene, ciliate, gene[3:])]
    assert counts_of(cpgkit.cpgoe(genome, annotation=annotation)) == expected


def test_the_spread_follows_its_definition_and_its_interval_a_bootstrap(test_data):
    counts = cpgkit.cpgoe(test_data / "methylated.fa.gz")[CODON_COLUMNS].dropna()
    a, b = counts["C3pG"] + 0.5, counts["T3pG"] + 0.5
    c, d = (sum(counts[f"{third}3p{base}"] for base in "ACT") + 0.5 for third in "CT")
    odds, weights = np.log(a * d / (b * c)).to_numpy(), (1 / (1 / a + 1 / b + 1 / c + 1 / d)).to_numpy()

    def tau(genes):
        squares = weights[genes] * (odds[genes] - np.average(odds[genes], weights=weights[genes])) ** 2
        return np.sqrt(max(0, (squares.sum() - len(genes)) / weights[genes].sum()))

    spread = codon_evidence(counts.to_numpy(float).T).spread
    resampled = list(map(tau, np.random.default_rng(1).integers(len(odds), size=(2000, len(odds)))))
    assert spread.value == pytest.approx(tau(np.arange(len(odds))))
    assert [spread.low, spread.high] == pytest.approx(np.quantile(resampled, [0.025, 0.975]), abs=0.006)


@pytest.mark.parametrize(("errors", "fewest", "most"), [(0, 100, 100), (0.01, 100, 105), (0.2, 395, 400)])
def test_near_identical_sequences_count_once_on_either_strand(tmp_path, errors, fewest, most):
    numbers = np.random.default_rng(1)
    genes = coding_sequences(Transcriptome(codons=(300, 450)), 100, 1).values()
    adaptor = "AAGCAGTGGTATCAACGCAGAGTACGCGGG"
    reads = [("x", adaptor + misread(gene, 9999, errors, numbers)) for gene in genes for _ in range(4)]
    copies = cpgkit.kde(write_text(tmp_path / "x", fasta_text(reads))).methylation["copies"][0]
    assert fewest <= 400 - copies <= most
