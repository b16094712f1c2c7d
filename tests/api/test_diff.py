import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cpgkit
from cpgkit import DiffOptions
from cpgkit.core.errors import DataError, UsageError
from cpgkit.differential import pieces
from simulate.replicates import KINDS, choose_runs, planted, simulate, small_study, thinned

DATA, RUNS = small_study()
TREATED = slice(3, None)


@pytest.fixture(scope="module")
def files(test_data):
    return [[test_data / f"diff_{group}{number}.cov.gz" for number in (1, 2, 3)] for group in ("control", "heat")]


@pytest.fixture(scope="module")
def result(files, test_data):
    return cpgkit.diff(*files, DiffOptions(all_sites=True), annotation=test_data / "diff_genes.gff3")


@pytest.fixture
def written(tmp_path):
    """The halves of some replicates, as two lists of files."""

    def write(data):
        paths = [data.write(row, tmp_path / f"s{row}.cov") for row in range(len(data.total))]
        return paths[: len(paths) // 2], paths[len(paths) // 2 :]

    return write


def within(data, row):
    return (data.chroms == row.chrom) & (data.positions >= row.start) & (data.positions <= row.end)


def pooled_level(where, rows):
    return DATA.methylated[rows][:, where].sum() / DATA.total[rows][:, where].sum()


def test_the_planted_regions_are_found_with_tight_edges(result):
    regions = result.regions
    called = np.concatenate([RUNS[within(DATA, row)] for row in regions.itertuples()])
    assert len(set(called) - {-1}) >= 11
    assert (called >= 0).mean() > 0.9
    assert len(called) == regions.sites.sum()
    assert regions.q_value.is_monotonic_increasing
    for row in regions.itertuples():
        levels = [pooled_level(within(DATA, row), rows) for rows in (slice(3), TREATED)]
        assert (row.control, row.treatment) == pytest.approx(levels, abs=0.06)
        assert row.difference == pytest.approx(row.treatment - row.control)


def test_the_sites_that_pass_are_planted_and_are_among_all_sites(result):
    every = result.tables["all_sites"]
    assert (every.chrom.tolist(), every.pos.tolist()) == (DATA.chroms.tolist(), DATA.positions.tolist())
    passing = every.q_value <= 0.05
    assert passing.sum() > 80
    assert (RUNS[passing] >= 0).mean() > 0.9
    pd.testing.assert_frame_equal(result.sites, every[passing].reset_index(drop=True))


def test_genes_are_ranked_and_count_their_sites(result):
    genes = result.genes
    assert genes.sites.tolist() == [within(DATA, row).sum() for row in genes.itertuples()]
    assert genes.q_value.is_monotonic_increasing
    assert all((RUNS[within(DATA, row)] >= 0).any() for row in genes.head(8).itertuples())


def test_regions_are_placed_and_a_gene_without_sites_has_no_result(files, result, tmp_path):
    best = result.regions.iloc[0]
    start, end = best.start - 50, best.end + 50
    bed12 = tmp_path / "genes.bed"
    bed12.write_text(
        f"{best.chrom}\t{start}\t{end}\taround\t0\t+\t{start}\t{end}\t0\t2\t20,20\t0,{end - start - 20}\n"
        f"{best.chrom}\t9000000\t9000100\tbare\t0\t+\t9000000\t9000100\t0\t1\t100\t0\n"
    )
    found = cpgkit.diff(*files, annotation=bed12)
    assert found.regions.loc[0, ["gene", "distance", "parts"]].tolist() == ["around", 0, "intron"]
    assert found.regions.gene[found.regions.chrom != best.chrom].isna().all()
    assert found.genes.gene.tolist() == ["around", "bare"]
    assert found.genes.sites[1] == 0
    assert found.genes.loc[1, ["control", "treatment", "difference", "q_value"]].isna().all()


def test_the_command_writes_every_file(run, files, result, tmp_path):
    out = run("diff", "--control", *files[0], "--treatment", *files[1], "--threads", 2, "--out-dir", tmp_path).out
    assert out.startswith(f"{len(result.regions)} regions and {len(result.sites)} sites differ between treatment and")
    assert (tmp_path / "diff.pdf").read_bytes().startswith(b"%PDF")
    track = pd.read_csv(tmp_path / "regions.bed", sep="\t", header=None)
    expected = result.regions.sort_values(["chrom", "start"])
    assert (track[1].tolist(), track[2].tolist()) == ((expected.start - 1).tolist(), expected.end.tolist())
    assert track[3].str.startswith("gain").tolist() == (expected.difference > 0).tolist()


def test_neither_threads_nor_pickling_change_the_result(files, monkeypatch, result):
    monkeypatch.setattr(pieces, "PIECE_SITES", 500)
    one, two = (cpgkit.diff(*files, threads=threads) for threads in (1, 2))
    pd.testing.assert_frame_equal(one.regions, pickle.loads(pickle.dumps(two)).regions, check_exact=True)
    assert set(one.regions.start) == set(result.regions.start)


def test_a_long_change_is_one_region_even_across_pieces(written, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_SITES", 1000)
    data = simulate(replace(KINDS["CHH"], spacings=(30, 30)), 4000, 6, seed=1, sequences=1)
    runs = np.where((np.arange(4000) >= 800) & (np.arange(4000) < 1200), 0, -1)
    regions = cpgkit.diff(*written(planted(data, runs, TREATED, np.random.default_rng(1), (0.4, 0.4)))).regions
    assert regions[["start", "end"]].to_numpy().tolist() == [[data.positions[800], data.positions[1199]]]


def test_the_smallest_change(files, result):
    found = cpgkit.diff(*files, DiffOptions(min_difference=0.45))
    assert 0 < len(found.regions) < len(result.regions)
    assert min(found.regions.difference.abs().min(), found.sites.difference.abs().min()) >= 0.45


def test_a_site_that_one_sample_lacks_is_tested(written):
    total = DATA.total[[0, 1, 3, 4]] * (np.arange(len(RUNS)) % 4 != np.arange(4)[:, None])
    data = replace(DATA, total=total, methylated=DATA.methylated[[0, 1, 3, 4]] * (total > 0))
    found = cpgkit.diff(*written(data), DiffOptions(all_sites=True))
    assert len(found.tables["all_sites"]) == len(RUNS)
    assert len(found.regions) >= 8


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_found_where_only_the_depth_differs(written, kind):
    data = thinned(simulate(KINDS[kind], 6000, 6, seed=2), TREATED, 1 / 3, np.random.default_rng(2))
    found = cpgkit.diff(*written(data), reading=cpgkit.CallsOptions(context="all"))
    assert found.answer.startswith("0 regions and 0 sites differ")


def test_a_shift_of_the_whole_genome_is_reported_as_that(written, result):
    methylated = DATA.methylated.copy()
    methylated[TREATED] = np.random.default_rng(1).binomial(methylated[TREATED], 0.8)
    answer = cpgkit.diff(*written(replace(DATA, methylated=methylated))).answer
    assert answer.startswith("The whole genome lost methylation")
    assert "whole genome" not in result.answer


def test_pairs_cancel_what_sets_individuals_apart(written):
    random = np.random.default_rng(5)
    data = simulate(replace(KINDS["WGBS"], depth=40), 4000, 8, seed=5)
    levels = np.tile(np.repeat(random.uniform(0.15, 0.85, (4, 100)), 40, axis=1), (2, 1))
    data = replace(data, methylated=random.binomial(data.total, levels))
    groups = written(planted(data, choose_runs(data, 10, random, (15, 30)), slice(4, None), random, (0.15, 0.2)))
    assert len(cpgkit.diff(*groups).regions) == 0
    paired = cpgkit.diff(*groups, paired=True).regions
    assert 9 <= len(paired) <= 11
    sheet = pd.DataFrame({"file": groups[0] + groups[1], "stage": list("aaaabbbb"), "animal": [1, 2, 3, 4] * 2})
    pd.testing.assert_frame_equal(cpgkit.diff(samples=sheet, test="stage", adjust="animal").regions, paired)
    by_name = dict(zip("wxyz", groups[0], strict=True)), dict(zip("zyxw", groups[1][::-1], strict=True))
    pd.testing.assert_frame_equal(cpgkit.diff(*by_name, paired=True).regions, paired)


def test_a_batch_that_goes_with_the_groups_is_adjusted_away(written):
    random, data = np.random.default_rng(6), simulate(replace(KINDS["WGBS"], depth=30), 4000, 12, seed=6)
    data = planted(data, choose_runs(data, 15, random, (20, 30)), slice(5, 11), random, (0.4, 0.5))
    first, second = written(data)
    sheet = pd.DataFrame({"file": first + second, "group": list("aaaaaabbbbbb"), "batch": list("uuuuuvvvvvvu")})
    assert len(cpgkit.diff(samples=sheet, test="group", adjust="batch").regions) == 0
    assert len(cpgkit.diff(samples=sheet, test="batch", adjust="group").regions) >= 14


def test_a_factor_of_three_levels_names_the_group_that_moved(written):
    random, data = np.random.default_rng(7), simulate(replace(KINDS["WGBS"], depth=30), 4000, 6, seed=7)
    first, second = written(planted(data, choose_runs(data, 10, random, (15, 30)), slice(2), random, (0.4, 0.5)))
    sheet = pd.DataFrame({"file": first + second, "dose": ["high", "high", "mock", "mock", "low", "low"]})
    found = cpgkit.diff(samples=sheet, test="dose")
    regions = found.regions
    assert (regions.group == "high").sum() >= 9
    assert regions.control.equals(regions.level_mock)
    assert (regions.level_low - regions.level_mock).abs().median() < 0.1 < regions.difference.abs().median()
    assert len(found.figure().axes) == 6


def test_a_sheet_names_its_files_or_is_matched_to_them(files, test_data, result):
    sheet = test_data / "diff_samples.tsv"
    collection = {path.name: path for path in reversed(files[0] + files[1])}
    for calls in (None, collection):
        found = cpgkit.diff(samples=sheet, test="group", calls=calls)
        assert found.sites.pos.tolist() == result.sites.pos.tolist()
        assert "between heat and control" in found.answer


def test_one_sample_a_side_is_tested_against_sampling_noise(files):
    found = cpgkit.diff(files[0][0], files[1][0], DiffOptions(all_sites=True))
    assert "shows that the samples differ, not that the treatment acted" in found.answer
    assert len(found.regions) >= 5
    assert all((RUNS[within(DATA, row)] >= 0).any() for row in found.regions.itertuples())
    site = found.sites.iloc[0]
    where = np.flatnonzero((DATA.chroms == site.chrom) & (DATA.positions == site.pos))[0]
    table = [[DATA.methylated[row, where], DATA.total[row, where] - DATA.methylated[row, where]] for row in (0, 3)]
    tail = min(stats.fisher_exact(table, side).pvalue for side in ("less", "greater"))
    assert site.p_value == pytest.approx(2 * tail, rel=1e-4)


def test_levels_without_counts_need_replicates(tmp_path):
    paths = [tmp_path / f"s{row}.bedgraph" for row in range(6)]
    for path, methylated, total in zip(paths, DATA.methylated, DATA.total, strict=True):
        columns = [DATA.chroms, DATA.positions - 1, DATA.positions, methylated / np.maximum(total, 1)]
        pd.DataFrame(dict(enumerate(columns))).to_csv(path, sep="\t", header=False, index=False)
    regions = cpgkit.diff(paths[:3], paths[3:]).regions
    assert sum((RUNS[within(DATA, row)] >= 0).any() for row in regions.itertuples()) >= max(len(regions) - 1, 10)
    with pytest.raises(DataError, match="without read counts cannot be tested with one sample a side"):
        cpgkit.diff(paths[0], paths[3])


def test_a_mislabelled_sample_is_named(files):
    found = cpgkit.diff([*files[0], files[1][0]], files[1][1:])
    assert "diff_heat1 may be mislabelled" in found.answer
    assert found.tables["samples"].remark.str.contains("mislabelled").tolist() == [False] * 3 + [True] + [False] * 2


def test_a_swap_that_shows_in_a_few_regions_only_is_named(written):
    random, data = np.random.default_rng(8), simulate(KINDS["WGBS"], 20_000, 6, seed=8)
    (a, b, c), (d, e, f) = written(planted(data, choose_runs(data, 30, random), TREATED, random, (0.3, 0.4)))
    assert [outlier.sample for outlier in cpgkit.diff([a, b, d], [c, e, f]).outliers] == ["s3", "s2"]
    assert not cpgkit.diff([a, b, c], [d, e, f]).outliers


def test_sequences_and_positions_are_left_out(files, tmp_path):
    first, second, third = DATA.positions[:3]
    bed, vcf = tmp_path / "a.bed", tmp_path / "b.vcf"
    bed.write_text(f"1\t{first - 1}\t{first}\n")
    header = "##fileformat=VCFv4.2\n" + "##contig=<ID=x>\n" * 300 + "#CHROM\tPOS\tID\tREF\tALT\n"
    vcf.write_text(f"{header}chr1\t{second + 1}\t.\tG\tA\nchr1\t{third - 1}\t.\tAC\tA\n")
    found = cpgkit.diff(*files, DiffOptions(all_sites=True), exclude_sequences="lambda", exclude_positions=[bed, vcf])
    assert found.tables["all_sites"].pos.tolist() == [second, *DATA.positions[3:4000]]
    assert found.notes.set_index("what")["count"]["sites on excluded sequences or at excluded positions"] == 202


@pytest.mark.parametrize(
    ("keywords", "error", "cause"),
    [
        ({"exclude_sequences": "lamda"}, DataError, "no sample has the sequence 'lamda'"),
        ({"exclude_sequences": ["chr1", "chr2", "lambda"]}, DataError, "no site of this sample is left"),
        ({"exclude_positions": pd.DataFrame([["scaffold1", 1, 20]])}, DataError, "the positions are on 'scaffold1'"),
        ({"exclude_positions": pd.DataFrame([["chr1", 5, 5]])}, DataError, "needs 0 <= start < end"),
        ({"test": "group"}, UsageError, "no sheet is given"),
        ({"samples": "sheet.tsv"}, UsageError, "a sheet replaces --control"),
    ],
)
def test_refusals(files, keywords, error, cause):
    with pytest.raises(error, match=cause):
        cpgkit.diff(*files, **keywords)


def test_the_same_data_is_refused_under_any_name(files, tmp_path):
    copy = DATA.write(0, tmp_path / "copy.cov")
    with pytest.raises(DataError, match="the same data is in both groups: diff_control1 and copy"):
        cpgkit.diff(files[0], [copy, *files[1]])
    with pytest.raises(DataError, match="the same data is twice in one group"):
        cpgkit.diff([*files[0], copy], files[1])
    with pytest.raises(DataError, match="the same data is in both groups"):
        cpgkit.diff(files[0], files[0])


@pytest.mark.parametrize("sites", [1, 4, 150])
def test_a_few_sites_or_none_methylated_give_an_answer_and_a_figure(written, sites):
    data = simulate(KINDS["WGBS"], sites, 4, seed=3, sequences=1)
    if sites == 150:
        data = replace(data, methylated=data.methylated * 0)
    found = cpgkit.diff(*written(data))
    assert found.answer.startswith("0 regions and 0 sites")
    assert list(found.regions.columns[:4]) == ["chrom", "start", "end", "sites"]
    assert len(found.figure().axes) == 4


@pytest.mark.parametrize("paired", [False, True])
def test_peg3_and_impact_are_one_region_each(reference, paired):
    folder = reference / "data/replicates/imprinted_mouse"
    regions = cpgkit.diff(sorted(folder.glob("*bl6*")), sorted(folder.glob("*cast*")), paired=paired).regions
    for chrom, start, end in (("chr7", 6_728_000, 6_732_000), ("chr18", 12_972_100, 12_974_800)):
        (row,) = regions[(regions.chrom == chrom) & (regions.start < end) & (regions.end > start)].itertuples()
        assert row.start <= start < end <= row.end
        assert row.difference < -0.6


def test_met1_has_lost_its_methylation_and_a_cell_lines_replicates_agree(reference):
    plants, cells = reference / "data/arabidopsis", reference / "data/imr90"
    met1 = cpgkit.diff(plants / "WT.Chr3_1Mb.CX_report.txt.gz", plants / "met1-3.Chr3_1Mb.CX_report.txt.gz")
    assert met1.answer.startswith("The whole genome lost methylation")
    assert (met1.sites.difference < 0).sum() > 5600
    replicates = cpgkit.diff(cells / "IMR90_r1.chr22.cov.gz", cells / "IMR90_r2.chr22.cov.gz")
    assert len(replicates.sites) + len(replicates.regions) <= 2


def test_a_shallow_group_does_not_differ_in_files_of_methylated_sites_only(written):
    data = thinned(simulate(KINDS["CHH"], 15_000, 6, seed=4), TREATED, 1 / 3, np.random.default_rng(4))
    data = replace(data, total=data.total * (data.methylated > 0))
    found = cpgkit.diff(*written(data), reading=cpgkit.CallsOptions(context="all"))
    assert found.answer.startswith("0 regions and 0 sites differ")


def test_a_few_imprinted_loci_are_no_shift_of_the_genome(reference):
    folder = reference / "data/replicates/imprinted_mouse"
    assert "whole genome" not in cpgkit.diff(sorted(folder.glob("*bl6*")), sorted(folder.glob("*cast*"))).answer
