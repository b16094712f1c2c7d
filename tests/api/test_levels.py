import pickle

import numpy as np
import pandas as pd
import pytest

import cpgkit
from cpgkit.api.levels import levels
from cpgkit.core.errors import DataError, UsageError
from cpgkit.methylome import spool
from cpgkit.survey.options import LevelsOptions
from simulate.plants import make_plant, report_text

SAMPLES = ("wt1", "wt2", "mutant")
CONTROLLED = LevelsOptions(control_sequence="lambda")


@pytest.fixture(scope="module")
def calls(test_data):
    return {name: test_data / f"plant_{name}.CX_report.txt.gz" for name in SAMPLES}


@pytest.fixture(scope="module")
def result(calls, test_data):
    return levels(calls, test_data / "plant.gff3", CONTROLLED, regions={"given": test_data / "plant_regions.bed"})


def read_report(path):
    sites = pd.read_csv(path, sep="\t", names=["chrom", "pos", "strand", "c", "t", "context", "bases"])
    return sites.assign(n=sites.c + sites.t, p=sites.c / (sites.c + sites.t)).query("n > 0")


def read_gff(path, kind):
    rows = pd.read_csv(path, sep="\t", comment="#", header=None)
    return list(rows[rows[2] == kind][[0, 3, 4, 6]].itertuples(index=False, name=None))


def slow_averages(sites, regions):
    """Regions are 1-based and inclusive."""
    sites = sites[sites.n >= 3]
    chroms, positions, values = (sites[column].to_numpy() for column in ("chrom", "pos", "p"))
    on = {chrom: chroms == chrom for chrom, *_ in regions[:: len(regions) - 1]}
    cells = []
    for row, (chrom, start, end, strand) in enumerate(regions):
        for place in np.flatnonzero(on[chrom] & (positions >= start) & (positions <= end)):
            offset = end - positions[place] if strand == "-" else positions[place] - start
            cells.append((row, offset * 20 // (end - start + 1), values[place]))
    cells = pd.DataFrame(cells, columns=["row", "column", "p"])
    rows = cells.groupby("row").p
    return [cells.p.mean(), rows.mean().mean(), cells.groupby("column").p.mean().mean(), rows.mean().corr(rows.size())]


def averages(result, sample, context, feature):
    table = result.features.set_index(["sample", "context", "feature"])
    return table.loc[(sample, context, feature), ["M", "R", "C", "correlation"]].tolist()


def test_arabidopsis_agrees_with_a_slow_version(reference):
    folder = reference / "data/arabidopsis"
    files = {name: folder / f"{name}.Chr3_1Mb.CX_report.txt.gz" for name in ("WT", "met1-3")}
    gff = folder / "TAIR10.Chr3_1Mb.gff3.gz"
    found = levels(files, gff, LevelsOptions(feature="transposable_element"))
    table, cg = found.samples.set_index(["sample", "context"]), {}
    for name, path in files.items():
        for context, sites in read_report(path).groupby("context"):
            expected = [len(sites), sites.n.sum(), sites.c.sum() / sites.n.sum(), sites.p[sites.n >= 3].mean()]
            columns = ["sites", "reads", "level", "mean_site_level"]
            assert table.loc[(name, context), columns].tolist() == pytest.approx(expected)
            slow = slow_averages(sites, read_gff(gff, "transposable_element"))
            assert averages(found, name, context, "transposable_element") == pytest.approx(slow)
            if context == "CG":
                cg[name] = sites[sites.n >= 3].set_index("pos").p
                _, start, end, _ = read_gff(gff, "gene")[4]
                inside = sites[sites.pos.between(start, end) & (sites.n >= 3)]
                assert found.genes.set_index("gene")[f"{name}_CG"]["AT3G01040"] == pytest.approx(
                    inside.c.sum() / inside.n.sum()
                )
    assert found.table("correlation").correlation[0] == pytest.approx(cg["WT"].corr(cg["met1-3"]))


def test_each_kind_of_region_agrees_with_a_slow_version(result, calls, test_data):
    sites = read_report(calls["wt1"])
    genes, exons = (read_gff(test_data / "plant.gff3", kind) for kind in ("gene", "exon"))
    intergenic = []
    for chrom in ("chr1", "chr2"):
        last = max(
            read_report(path).query("chrom == @chrom", local_dict={"chrom": chrom}).pos.max() for path in calls.values()
        )
        spans = [(0, 0), *(gene[1:3] for gene in genes if gene[0] == chrom), (last + 1, 0)]
        intergenic += [(chrom, spans[at][1] + 1, spans[at + 1][0] - 1, "+") for at in range(len(spans) - 1)]
    kinds = {
        "gene": genes,
        "exon": exons,
        "intron": [(one[0], one[2] + 1, two[1] - 1, one[3]) for one, two in zip(exons[::2], exons[1::2], strict=True)],
        "promoter": [(c, max(a - 1000, 1), a - 1, s) if s == "+" else (c, b + 1, b + 1000, s) for c, a, b, s in genes],
        "intergenic": intergenic,
        "given": sorted(genes + read_gff(test_data / "plant.gff3", "transposable_element")),
    }
    for kind, regions in kinds.items():
        assert averages(result, "wt1", "CG", kind) == pytest.approx(
            slow_averages(sites[sites.context == "CG"], regions)
        )
    by_site, by_region, _, correlation = averages(result, "wt1", "CG", "gene")
    assert by_site < by_region - 0.1 and correlation < -0.3


def test_the_control_gives_the_conversion_and_counts_for_nothing_else(result, calls):
    sites = read_report(calls["wt2"]).query("context == 'CHH'")
    control, genome = sites[sites.chrom == "lambda"], sites[sites.chrom != "lambda"]
    row = result.samples.set_index(["sample", "context"]).loc["wt2", "CHH"]
    assert (row.sites, row.non_conversion) == (len(genome), pytest.approx(control.c.sum() / control.n.sum()))
    deep = genome[genome.n >= 3]
    tenths = np.bincount(np.minimum(10 * deep.c // deep.n, 9), minlength=10)
    assert result.table("distribution").query("sample == 'wt2' and context == 'CHH'").sites.tolist() == tenths.tolist()
    assert set(result.table("windows").chrom) == {"chr1", "chr2"}
    with pytest.raises(DataError, match=r"no sample has the control sequence 'lamda'.*such as 'lambda'"):
        levels(calls, options=LevelsOptions(control_sequence="lamda"))


@pytest.mark.parametrize(
    ("names", "given", "control"),
    [
        (["Chr1", "Chr2", "ChrC"], (), "ChrC"),
        (["1", "2", "phage_Lambda"], (), "phage_Lambda"),
        (["1", "2", "lambda"], "none", None),
        (["ChrA", "ChrB", "ChrC"], (), None),
        (["lambda"], (), None),
    ],
)
def test_a_deep_control_does_not_lower_the_level_by_default(names, given, control):
    sites = pd.DataFrame(
        {"chrom": name, "pos": pos, "context": "CG", "methylated": 8, "total": 1000 if name == names[-1] else 10}
        for name in names
        for pos in (10, 20, 30)
    )
    genome = sites[sites.chrom != control]
    row = levels(sites, options=LevelsOptions(control_sequence=given)).samples.iloc[0]
    assert row.level == pytest.approx(genome.methylated.sum() / genome.total.sum())
    assert row.non_conversion == pytest.approx(0.008 if control else np.nan, nan_ok=True)


def test_the_command_writes_tracks_and_a_table_that_calibrate_reads(run, calls, test_data, tmp_path):
    names = ["--name", "../a b", "--name", "$x^2$"]
    finished = run(
        "levels",
        "--calls",
        calls["wt1"],
        calls["wt2"],
        *names,
        "--annotation",
        test_data / "plant.gff3",
        "--window",
        5000,
        "--out-dir",
        tmp_path,
    )
    assert finished.out.startswith("CG methylation is ") and "'lambda' is taken as an unmeth" in finished.err
    track = pd.read_csv(tmp_path / "tracks/_._a_b_CHG.bedgraph", sep="\t", names=["chrom", "start", "end", "level"])
    sites = read_report(calls["wt1"]).query("context == 'CHG' and chrom != 'lambda'")
    sums = sites.groupby(["chrom", (sites.pos - 1) // 5000 * 5000])[["c", "n"]].sum()
    assert list(zip(track.chrom, track.start, strict=True)) == sums.index.tolist()
    np.testing.assert_allclose(track.level, sums.c / sums.n, atol=1e-6)
    assert (tmp_path / "levels.pdf").read_bytes().startswith(b"%PDF")

    genes = make_plant(60, 16).regions.filter(type="gene")
    ratios = pd.DataFrame({"name": genes["name"].to_list(), "ratio": 1.1 - genes["level"].to_numpy()})
    calibration = cpgkit.calibrate(ratios, levels=tmp_path / "gene_levels.tsv")
    assert calibration.summary.n[0] == 60 and calibration.summary.spearman[0] < -0.8


def test_neither_threads_nor_pieces_change_a_table(result, calls, test_data, monkeypatch):
    monkeypatch.setattr(spool, "RANGE_SITES", 4096)
    regions = {"given": test_data / "plant_regions.bed"}
    again = levels(calls, test_data / "plant.gff3", CONTROLLED, regions=regions, threads=3)
    for name, table in pickle.loads(pickle.dumps(result)).tables.items():
        pd.testing.assert_frame_equal(table, again.table(name), atol=1e-8)


def test_outliers_are_named_among_many_samples_on_one_page(tmp_path):
    plant, odd = make_plant(12, 1), {3: {"depth": 2}, 11: {"cg_kept": 0.3}, 20: {"unconverted": 0.06}}
    for number in range(30):
        (tmp_path / f"s{number:02}.txt").write_text(report_text(plant, number, **odd.get(number, {})))
    found = levels(sorted(tmp_path.iterdir()), options=CONTROLLED)
    flagged = found.samples.dropna(subset="outlier")
    assert dict(zip(flagged["sample"], flagged.outlier, strict=True)) == {
        "s03": "depth",
        "s11": "level",
        "s20": "conversion",
    }
    assert "s20 is an outlier in conversion" in found.answer
    figure = found.figure()
    assert figure.get_figheight() < 10.5
    assert [label.get_text() for label in figure.axes[0].get_yticklabels()] == ["s03 *", "s11 *", "s20 *"]


def test_a_bad_sample_is_left_out_unless_all_are(calls, test_data):
    bad = test_data / "plant.gff3"
    found = levels({"bad": bad, "good": calls["wt1"]}, groups=["a", "b"])
    assert set(zip(found.samples["sample"], found.samples.group, strict=True)) == {("good", "b")}
    assert any("left out sample 'bad'" in note for note in found.notes.what)
    with pytest.raises(DataError, match="this is an annotation"):
        levels(bad)
    with pytest.raises(DataError, match="missing"):
        levels([calls["wt1"], "missing"])
    with pytest.raises(UsageError, match="1 group label"):
        levels(calls, groups=["a"])


def test_levels_without_counts_have_no_reads(calls, tmp_path):
    sites = read_report(calls["wt1"]).query("context == 'CG' and chrom == 'chr1'").iloc[::3]
    rows = pd.DataFrame({"chrom": sites.chrom, "start": sites.pos - 1, "end": sites.pos, "level": 100 * sites.p})
    rows.to_csv(tmp_path / "a.bedgraph", sep="\t", header=False, index=False)
    found = levels([tmp_path / "a.bedgraph", calls["wt2"]])
    row = found.samples.iloc[0]
    assert (row.context, row.sites, row.level) == ("CG", len(sites), pytest.approx(sites.p.mean()))
    assert pd.isna(row.reads) and found.table("correlation").correlation[0] > 0.8
    found.save_figure(tmp_path / "levels.svg")
