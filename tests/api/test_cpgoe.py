import gzip
import itertools
import math
import random
import re
import subprocess
import sys
from collections import Counter
from functools import partial
from io import StringIO

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit import CpgoeOptions
from cpgkit.io.sequence import fasta
from simulate.sequences import fasta_text, transcripts, write_text

CODES = {"H": "ACT", "N": "ACGT", "W": "AT"}


def slow_counts(sequence, motif):
    bases = re.sub(r"[-. \t]", "", sequence.upper().replace("U", "T"))
    pattern = "".join(f"[{CODES.get(letter, letter)}]" for letter in motif)
    letters = [sum(map(bases.count, CODES.get(letter, letter))) for letter in motif]
    return len(bases), sum(map(bases.count, "ACGT")), len(re.findall(f"(?={pattern})", bases)), letters


def slow_ratio(sequence, motif="CG", formula=1):
    _, length, found, letters = slow_counts(sequence, motif)
    if not found:
        return 0
    if formula == 3:
        return (found / length) / (sum(letters) / length) ** 2
    if formula == 4:
        return found / (sum(letters) / 2) ** 2
    places = length - len(motif) + 1 if formula == 1 else length
    return found / places / math.prod(count / length for count in letters)


@pytest.mark.parametrize("seed", range(60))
def test_any_chunk_size_line_width_and_line_end_gives_the_slow_counts(seed, tmp_path, monkeypatch):
    chance = random.Random(seed)
    alphabet = chance.choice(["ACGT", "ACGTacgtNn", "CG", "ACGUu-.RY ", "CG" + "-" * 90])
    sequences = {
        f"s{number}": "".join(chance.choices(alphabet, k=chance.choice([1, 2, 63, 64, 65, 300, 3000])))
        for number in range(chance.randint(1, 12))
    }
    sequences["last"] = "C" + "-" * chance.randint(0, 700) + "GCACCC"
    headers = (name + chance.choice(["", " CG>CG C", "\tC"]) for name in sequences)
    text = fasta_text(zip(headers, sequences.values(), strict=True), chance.choice([1, 7, 60, 64, 10_000]))
    path = tmp_path / "x"
    path.write_bytes(text.rstrip(chance.choice(["", "\n"])).replace("\n", chance.choice(["\n", "\r\n", "\r"])).encode())
    monkeypatch.setattr(fasta, "_MOST_TITLE_LINES", 1)
    monkeypatch.setattr("cpgkit.oe.ratio_table._BATCH_SEQUENCES", 2)
    monkeypatch.setattr(
        "cpgkit.api.cpgoe.read_chunks", partial(fasta.read_chunks, size=chance.choice([13, 64, 999, 99_999]))
    )

    motif = chance.choice(["CG", "CC", "CA", "CHG", "CGCG", "WCN"])
    formula = chance.choice([1, 2, 3, 4][: 4 if len(motif) == 2 else 2])
    table = cpgkit.cpgoe(
        path, CpgoeOptions((motif,), formula, min_length=1, detailed=True, codons=False), threads=1 + seed % 2
    )
    expected = {name: slow_counts(bases, motif) for name, bases in sequences.items() if slow_counts(bases, motif)[1]}
    assert list(table["name"]) == list(expected)
    assert list(table["length"]) == [counts[0] for counts in expected.values()]
    assert list(table["length"] - table["ambiguous"]) == [counts[1] for counts in expected.values()]
    assert list(table.iloc[:, 2]) == [counts[2] for counts in expected.values()]
    assert list(table.iloc[:, -1]) == pytest.approx([slow_ratio(sequences[name], motif, formula) for name in expected])


@pytest.mark.parametrize(("name", "species"), [("cds", "Saccharomyces_cerevisiae"), ("isoforms", "Homo_sapiens")])
def test_ratios_equal_those_of_notos(reference, run, name, species):
    ours = pd.read_table(
        StringIO(run("cpgoe", "-f", reference / f"data/fasta/{species}.{name}.fa.gz").out), header=None
    )
    theirs = pd.read_table(reference / f"expected/notos_cpgoe.{species}.tsv.gz", header=None)
    assert list(ours[0]) == list(theirs[0])
    np.testing.assert_allclose(ours[1], theirs[1], rtol=1e-6)


def test_known_ratios_and_what_is_skipped(run, test_data):
    finished = run("cpgoe", "-f", test_data / "known.fa", "-a", 2, "-d", "-v")
    assert (
        finished.out
        == "all_cpg\t240\t60\t60\t60\t0\t4.0\nno_cpg\t240\t0\t60\t60\t0\t0.0\nhalf\t240\t30\t60\t60\t0\t2.0\n"
    )
    for reason in ("with fewer than 200 bases", "empty", "marked 'Sequence unavailable'"):
        assert f"left out 1 {reason}" in finished.err
    assert "left out short, with 40 bases" in finished.err


@pytest.mark.parametrize(
    ("flags", "header"),
    [
        (["-h"], "#name\tCpG_oe\tlength\tC3pA\tC3pC\tC3pG\tC3pT\tT3pA\tT3pC\tT3pG\tT3pT\tfingerprint"),
        (["-h", "--no-codons"], "#name\tCpG_oe"),
        (["-c", "TpA"], "#name\tTpA_oe"),
        (["-a", 3], "#name\tCpG_oe_formula3"),
        (["-c", "cpa,CHG"], "#name\tCpA_oe\tCHG_oe"),
        (["-dh", "-c", "CpC"], "#name\tlength\tCpC\tC_count\tC_count_again\tambiguous\tCpC_oe"),
    ],
)
def test_the_header_names_every_column(run, test_data, flags, header):
    first, second, *_ = run("cpgoe", "-f", test_data / "known.fa", *flags).out.splitlines()
    assert first == header
    assert second.count("\t") == header.count("\t")


@pytest.mark.parametrize("context", ["CpG", "CpC", "CHG"])
def test_random_dna_gives_one(tmp_path, context):
    bases = "".join(random.Random(1).choices("ACGT", [3, 2, 2, 3], k=400_000))
    table = cpgkit.cpgoe(write_text(tmp_path / "x.fa", f">x\n{bases}\n"), CpgoeOptions((context,)))
    assert table.iloc[0, 1] == pytest.approx(1, abs=0.02)


def test_a_pair_spans_line_breaks_but_not_records(run, tmp_path):
    path = write_text(tmp_path / "x.fa", ">a\n" + "GAAC\n" * 60 + ">C\nGAAC\n" + "TTTT\n" * 60)
    assert [row.split("\t")[2] for row in run("cpgoe", "-f", path, "-d").out.splitlines()] == ["59", "0"]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: "My transcripts\n\n" + text,
        lambda text: text.replace("\n", " \n\n"),
        lambda text: text.replace(">", "> "),
        lambda text: text.replace("\n>", ">"),
        str.lower,
    ],
)
def test_files_as_people_save_them(run, tmp_path, change):
    text = fasta_text(transcripts("mosaic", 4, 1).items())
    clean = run("cpgoe", "-f", write_text(tmp_path / "clean", text)).out
    assert run("cpgoe", "-f", write_text(tmp_path / "changed", change(text))).out == clean
    assert clean.count("\n") == 4


def test_gzip_on_standard_input(test_data):
    data = gzip.compress((test_data / "known.fa").read_bytes())
    finished = subprocess.run(
        [sys.executable, "-m", "cpgkit", "cpgoe", "-a2"], input=data, capture_output=True, check=True
    )
    assert finished.stdout == b"all_cpg\t4.0\nno_cpg\t0.0\nhalf\t2.0\n"


def test_repeated_and_formula_like_names(run, tmp_path):
    path = write_text(tmp_path / "x.fa", fasta_text([("a", "ACGT" * 60), ("=1+1", "ACGT" * 60), ("a", "AGCT" * 60)]))
    finished = run("cpgoe", "-f", path, "-a", 2)
    assert finished.out == "a\t4.0\n'=1+1\t4.0\na\t0.0\n"
    assert "1 sequence(s) repeat an earlier name" in finished.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b">a\nACGT\n>p\nMKVLE\n", "line 4: this looks like protein"),
        (b"@read\nACGT\n+\n>III\n", "looks like FASTQ"),
        (b"", "the file is empty"),
        (b"\n\n", "the file is empty"),
        (b"ACGT\n>a\nACGT\n", "not FASTA"),
        (b"gene\t0.5\n", "not FASTA"),
        (b">a\nAC\nAC1GT\n", "line 3: '1' is not a nucleotide"),
        (b">a\nACGT\n>b\xe9\nACGT\n", "line 3: the text is not UTF-8"),
        (">a\nACGT\n".encode("utf-16"), "UTF-16"),
        (b">a\nACGT\n", "no sequence is left (1 with fewer than 200"),
        (gzip.compress(b">a\n" + b"ACGT" * 9999)[:-9], "truncated"),
    ],
)
def test_bad_input_gets_its_own_message_and_no_output(run, tmp_path, content, message):
    (tmp_path / "x").write_bytes(content)
    finished = run("cpgoe", "-f", tmp_path / "x", status=1)
    assert message in finished.err
    assert str(tmp_path / "x") in finished.err
    assert finished.out == ""


@pytest.mark.parametrize("pair", ["CG", "CC"])
def test_the_control_is_distributed_as_real_shuffles_are(tmp_path, pair):
    bases = "CCCGGAT"
    exact = Counter(round(slow_ratio("".join(order), pair), 6) for order in itertools.permutations(bases))
    path = write_text(tmp_path / "x.fa", fasta_text((f"s{number}", bases) for number in range(20_000)))
    options = CpgoeOptions((pair,), min_length=1, shuffle=True, codons=False)
    drawn = cpgkit.cpgoe(path, options).iloc[:, -1]
    shares = drawn.round(6).value_counts(normalize=True).to_dict()
    assert shares == pytest.approx({ratio: count / math.factorial(7) for ratio, count in exact.items()}, abs=0.012)
    assert drawn.equals(cpgkit.cpgoe(path, options, threads=1).iloc[:, -1])


@pytest.mark.parametrize(
    "flags",
    ["-c CpZ", "-c CHG -a 3", "-c CHG --shuffle", "--step 5", "--window 500 -d", "--feature cds", "-m -1", "-x"],
)
def test_bad_usage(run, test_data, flags):
    assert run("cpgoe", "-f", test_data / "known.fa", *flags.split(), status=2).err.count("\n") == 1
