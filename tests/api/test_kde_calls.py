"""The methylation call and the genes' classes, on real species and on what has fooled them."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit import CalibrateOptions, CpgoeOptions, KdeOptions
from cpgkit.oe.call import by_codons
from cpgkit.oe.modes import Modes
from cpgkit.oe.spread import CodonEvidence, Spread
from simulate.coding import MOSAIC, UNMETHYLATED, Transcriptome, coding_sequences, misread
from simulate.sequences import fasta_text, write_text
from tests.api.test_kde import pdf_text

CLASSES = KdeOptions(classes=True)


def calls(samples, options=None):
    return list(cpgkit.kde(samples, options).methylation["call"])


def fasta(folder, sequences):
    return write_text(folder / "x.fa", fasta_text((f"s{number}", bases) for number, bases in enumerate(sequences)))


@pytest.fixture(scope="module")
def ratios(reference):
    return reference / "data/ratios"


@pytest.fixture(scope="module")
def bee(ratios):
    return pd.read_csv(ratios / "Apis_mellifera.oe_and_wgbs.csv")


def test_species_of_known_type(reference):
    known = pd.read_table(reference / "expected/codon_spread.tsv")
    paths = [reference / "data" / path for path in known["input"]]
    every = cpgkit.kde(paths, KdeOptions(keep_copies=True)).methylation
    assert list(every["coding_genes"]) == list(known["genes"])
    np.testing.assert_allclose(every["codon_spread"], known["codon_spread"], atol=0.001)

    result = cpgkit.kde(paths, CLASSES)
    found = result.methylation.set_index("sample")
    says = found["call"].map({"mosaic": "yes", "methylated": "yes", "unmethylated": "no"})
    assert list(says.index[says.isna()]) == ["Tetrahymena_thermophila"]
    assert list(says.fillna("no")) == list(known["methylated_genes"])
    assert set(found["basis"]) == {"codons"}
    assert found["paper_call"]["Plasmodium_falciparum"] == "methylated"
    has_low = result.table("classes").groupby("sample", sort=False)["class"].agg(lambda names: (names == "low").any())
    assert list(has_low) == list(known["methylated_genes"] == "yes")


def test_fasta_table_and_frame_give_one_call(run, test_data, tmp_path):
    path = test_data / "mosaic.fa.gz"
    run("cpgoe", "-f", path, "-h", "-o", tmp_path / "table")
    run("cpgoe", "-f", path, "-d", "-c", "CpA,CpG", "--shuffle", "-o", tmp_path / "wide")
    run("cpgoe", "-f", path, "-o", tmp_path / "bare")
    samples = [path, tmp_path / "table", cpgkit.cpgoe(path), tmp_path / "wide", tmp_path / "bare"]
    found = cpgkit.kde(samples, names=list("abcde")).methylation.set_index("sample")
    assert len(found.loc[["a", "b", "c", "d CpG"]].round(5).drop_duplicates()) == 1
    assert list(found["basis"]) == ["codons", "codons", "codons", "ratios", "codons", "ratios"]
    assert found["call"]["a"] == found["call"]["e"] == "mosaic"
    assert (tmp_path / "bare").read_text().splitlines()[0].count("\t") == 1


def test_the_figure_shows_the_spread_against_its_limits(test_data, tmp_path):
    cpgkit.kde(test_data / "mosaic.fa.gz").save_figure(tmp_path / "x.pdf")
    text = pdf_text(tmp_path / "x.pdf")
    assert all(words in text for words in ("from codons", "Codon spread (95% interval)", "0.25", "0.30"))


def test_ratios_alone_claim_depletion_and_name_its_mimics(test_data):
    reason = cpgkit.kde(test_data / "methylated.tsv").methylation["reason"][0]
    assert all(words in reason for words in ("ratios alone", "depleted", "base composition", "codon usage"))


@pytest.mark.parametrize(
    ("spread", "call"),
    [
        (Spread(0.30, 0.26, 0.34, -1, 0.1), "mosaic"),
        (Spread(0.25, 0.20, 0.29, -1, 0.4), "unmethylated"),
        (Spread(0.27, 0.26, 0.28, -1, 0.1), "inconclusive"),
        (Spread(0.35, 0.25, 0.45, -1, 0.1), "inconclusive"),
        (Spread(0.20, 0.00, 0.30, -1, 0.1), "inconclusive"),
        (Spread(0.33, 0.30, 0.36, -1, 0.28), "inconclusive"),
        (Spread(0.80, 0.75, 0.85, -1, 0.35), "inconclusive"),
        (Spread(0.10, 0.05, 0.15, -1.5, 0.1), "inconclusive"),
    ],
)
def test_the_limits_of_the_spread(spread, call):
    assert by_codons(CodonEvidence(500, spread), Modes(*np.ones((5, 1))), np.ones(500), 0.75).call == call


@pytest.mark.parametrize("settings", [{"gc_spread": 0.7}, {"usage": 0.7}, {"untranslated": 400, "either_strand": True}])
def test_composition_that_varies_between_genes_is_not_methylation(tmp_path, settings):
    for kind, call in ((UNMETHYLATED, "unmethylated"), (MOSAIC, "mosaic")):
        assert calls(fasta(tmp_path, coding_sequences(replace(kind, **settings), 600, 1).values())) == [call]


@pytest.mark.parametrize(("ratio", "call"), [(0.6, "unmethylated"), (0.25, "inconclusive")])
def test_depletion_that_all_genes_share(tmp_path, ratio, call):
    genes = coding_sequences(Transcriptome(((1, ratio, 0),)), 600, 1)
    row = cpgkit.kde(fasta(tmp_path, genes.values())).methylation.iloc[0]
    assert (row["call"], row["paper_call"]) == (call, "methylated")


def test_short_contigs_are_inconclusive(tmp_path):
    assert calls(fasta(tmp_path, (gene[:400] for gene in coding_sequences(MOSAIC, 600, 1).values()))) == [
        "inconclusive"
    ]


def test_two_unmethylated_species_are_no_mosaic(reference, tmp_path):
    paths = [reference / f"data/species/{name}.fa.gz" for name in ("Plasmodium_falciparum", "Yarrowia_lipolytica")]
    (tmp_path / "x").write_bytes(b"".join(gzip.decompress(path.read_bytes()) for path in paths))
    assert calls(tmp_path / "x") in (["inconclusive"], ["unmethylated"])


def test_a_methylated_contaminant_makes_no_mosaic_but_a_minority_of_methylated_genes_does(reference, tmp_path):
    host, mouse = (
        gzip.decompress((reference / f"data/species/{name}.fa.gz").read_bytes())
        for name in ("Schizosaccharomyces_pombe", "Mus_musculus")
    )
    (tmp_path / "x").write_bytes(host + b"\n>".join(mouse.split(b"\n>")[:200]) + b"\n")
    assert "as when another species contaminates" in cpgkit.kde(tmp_path / "x").answer
    minority = Transcriptome(((0.2, 0.6, 0.08), (0.8, 1.0, 0.03)), codons=(200, 800))
    assert calls(fasta(tmp_path, coding_sequences(minority, 2000, 1).values())) == ["mosaic"]


def test_redundant_ests_count_once(run, tmp_path):
    random = np.random.default_rng(1)
    genes = list(coding_sequences(Transcriptome(codons=(200, 260)), 600, 1).values())
    abundant = coding_sequences(Transcriptome(((1, 0.5, 0),), codons=(200, 260)), 2, 2).values()
    path = fasta(tmp_path, genes + [misread(gene, 600, 0.01, random) for gene in abundant for _ in range(200)])
    assert cpgkit.kde(path, KdeOptions(keep_copies=True)).methylation["modes"][0] > 1
    finished = run("kde", path, "--classes", "--out-dir", tmp_path)
    row = pd.read_table(tmp_path / "methylation.tsv").iloc[0]
    assert (row["modes"], row["call"]) == (1, "unmethylated")
    assert 390 <= row["copies"] <= 398
    assert f"left out {row['copies']} sequences that are near-identical" in finished.err
    assert len(pd.read_table(tmp_path / "classes.tsv")) == 1000


def test_ratios_that_repeat_make_no_call():
    random = np.random.default_rng(1)
    values = np.append(random.normal(1, 0.1, 1000), np.repeat(random.normal(0.5, 0.03, 5), 100))
    row = cpgkit.kde(values).methylation.iloc[0]
    assert (row["call"], row["paper_call"]) == ("inconclusive", "mosaic")
    assert "495 values repeat another" in row["reason"]


def test_rounded_ratios_make_no_comb_of_peaks():
    values = np.random.default_rng(1).normal(0.8, 0.15, 50_000).round(1)
    assert cpgkit.kde(values).table("summary")["Modes"][0] == 1


def test_the_coral_with_its_genes_repeated_is_not_methylated(ratios):
    values = pd.read_table(ratios / "Acropora_palmata.annotated.txt", header=None)[1].to_numpy()
    random = np.random.default_rng(1)
    repeated = [np.repeat(values, random.geometric(1 / mean, len(values))) for mean in (2, 3, 5, 10, 20)]
    assert set(calls(repeated)) <= {"mosaic", "inconclusive"}


def test_the_bee_rounded_and_doubled_is_mosaic(bee):
    assert calls(np.tile(bee["CG_OE"].round(1), 2)) == ["mosaic"]


def test_no_sample_of_the_bee_or_stylophora_is_unmethylated(bee, ratios):
    samples = [bee["CG_OE"].sample(1000, random_state=seed).to_numpy() for seed in range(100)]
    assert set(calls([*samples, ratios / "Stylophora_pistillata.tsv.gz"])) == {"mosaic", "inconclusive"}


@pytest.mark.parametrize("species", ["mosaic", "methylated", "unmethylated"])
def test_formula_3_gets_no_confident_call_through_the_api(test_data, species):
    column = cpgkit.cpgoe(test_data / f"{species}.fa.gz", CpgoeOptions(formula=3)).iloc[:, 1]
    named, bare = cpgkit.kde([column, column.to_numpy()]).analyses
    assert (named.call.call, bare.call.call) == (None, "inconclusive")


def test_levels_get_no_confident_call(bee, ratios):
    coral = pd.read_table(ratios / "Acropora_millepora.levels.tsv.gz")
    columns = [bee["Gene_body_methylation"], coral["fracMeth"], coral["mnMeth"]]
    mammal = np.random.default_rng(1).beta(12, 2, 2000)
    result = cpgkit.kde([*columns, *(column.to_numpy() for column in columns), mammal, bee["CG_OE"].to_numpy() / 4])
    assert set(result.methylation["call"]) == {"inconclusive"}
    assert result.methylation["paper_call"].isna().all()


def test_both_sets_of_a_coral_give_its_genes_one_class(ratios):
    paths = {kind: ratios / f"Acropora_palmata.{kind}.txt" for kind in ("ID_CpG", "annotated")}
    classes = cpgkit.kde(paths, CLASSES).table("classes").drop_duplicates(["sample", "name"])
    both = classes.pivot(index="name", columns="sample", values="class").dropna()
    assert len(both) > 25_000
    assert (both["ID_CpG"] == both["annotated"]).mean() > 0.95
    assert (both == "low").mean().between(0.3, 0.7).all()


@pytest.mark.parametrize("species", ["bee", "coral"])
def test_default_classes_agree_with_levels_nearly_as_well_as_the_best_cutoff(ratios, species):
    if species == "bee":
        table, column = ratios / "Apis_mellifera.oe_and_wgbs.csv", "CG_OE"
        measured = cpgkit.calibrate(table, CalibrateOptions(column, "Gene_body_methylation"))
    else:
        table, column = ratios / "Acropora_millepora.tsv.gz", "oe"
        levels = ratios / "Acropora_millepora.levels.tsv.gz"
        measured = cpgkit.calibrate(table, CalibrateOptions(level_column="fracMeth"), levels=levels)
    best = measured.summary.iloc[0]
    default, advised = (
        cpgkit.kde(table, KdeOptions(column, cutoff=cut, classes=True)) for cut in (None, best["best_cutoff"])
    )

    def youden(result):
        genes = measured.genes.dropna().merge(result.table("classes"), on="name", validate="1:1")
        assert len(genes) == best["n"] > 19_000
        low, methylated = genes["class"] == "low", genes["methylated"].astype(bool)
        return low[methylated].mean() - low[~methylated].mean()

    assert youden(advised) == pytest.approx(best["sensitivity"] + best["specificity"] - 1)
    assert youden(advised) - 0.03 < youden(default) < youden(advised)
    assert advised.methylation["call"][0] == default.methylation["call"][0] != "unmethylated"


def test_a_short_genes_class_is_less_certain():
    random = np.random.default_rng(1)
    lengths = random.choice([250, 4000], 20_000)
    low = random.random(len(lengths)) < 0.4
    expected = lengths / 20
    values = random.poisson(expected * np.abs(random.normal(np.where(low, 0.55, 1.05), 0.12))) / expected
    classes = cpgkit.kde(pd.DataFrame({"CpG_oe": values, "length": lengths}), CLASSES).table("classes")
    sure = np.maximum(classes["probability"], 1 - classes["probability"])
    right = (classes["class"] == "low") == low
    for length in (250, 4000):
        assert sure[lengths == length].mean() == pytest.approx(right[lengths == length].mean(), abs=0.04)
    assert sure[lengths == 250].mean() < sure[lengths == 4000].mean() - 0.05


def test_genes_are_named_by_the_column_that_tells_them_apart(ratios, bee):
    def names(**options):
        options = KdeOptions("CG_OE", classes=True, **options)
        return list(cpgkit.kde(ratios / "Apis_mellifera.oe_and_wgbs.csv", options).table("classes")["name"])

    assert names() == list(bee["NCBI_TranscriptID"])
    assert names(id_column="gene")[:2] == list(bee["gene"][:2])
