import gzip
import json

import numpy as np
import pandas as pd
import pytest

from cpgkit.api.profile import profile
from cpgkit.core.errors import DataError, UsageError
from cpgkit.io.calls.options import CallsOptions
from cpgkit.methylome import spool
from cpgkit.survey.options import ProfileOptions
from simulate.plants import bed_text, make_plant, report_text

ALL = CallsOptions(context="all")


@pytest.fixture(scope="module")
def calls(test_data):
    return {name: test_data / f"plant_{name}.CX_report.txt.gz" for name in ("wt1", "wt2", "mutant")}


def read_matrix(result, folder):
    result.save(None, paths={"matrix": folder / "matrix.gz"})
    with gzip.open(folder / "matrix.gz", "rt") as stream:
        return json.loads(stream.readline()[1:]), pd.read_csv(stream, sep="\t", header=None)


def slow_row(levels, region, others, options):
    """Walks each flank base by base. ``levels`` is by 0-based position."""
    start, end, strand = region
    bins = [[] for _ in range(2 * options.flank // options.bin_size + options.body_bins)]
    flank_bins = options.flank // options.bin_size
    body = range(start, end) if strand == "+" else range(end - 1, start - 1, -1)
    for offset, base in enumerate(body):
        bins[flank_bins + offset * options.body_bins // len(body)].append(levels.get(base))
    for edge, step, first_bin, direction in (
        (body[0], -body.step, flank_bins - 1, -1),
        (body[-1], body.step, len(bins) - flank_bins, 1),
    ):
        for distance in range(options.flank):
            base = edge + step * (distance + 1)
            if not options.full_flanks and any(low <= base < high for low, high, _ in others):
                break
            bins[first_bin + direction * (distance // options.bin_size)].append(levels.get(base))
    known = ([level for level in cell if level is not None] for cell in bins)
    return [np.mean(cell) if cell else np.nan for cell in known]


@pytest.mark.parametrize("seed", range(4))
def test_the_matrix_and_the_naive_curve_agree_with_a_slow_version(calls, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(spool, "RANGE_SITES", 2048)
    random = np.random.default_rng(seed)
    starts, lengths = np.append(50, random.choice(9000, 24, replace=False) + 60), random.choice([3, 7, 150, 900], 25)
    regions = [
        (int(a), int(a + n), str(s)) for a, n, s in zip(starts, lengths, random.choice(["+", "-"], 25), strict=True)
    ]
    (tmp_path / "a.bed").write_text("".join(f"chr2\t{a}\t{b}\tr{a}\t0\t{strand}\n" for a, b, strand in regions))
    options = ProfileOptions(flank=300, bin_size=100, body_bins=7, full_flanks=seed == 0)
    result = profile(calls["wt1"], tmp_path / "a.bed", options, reading=ALL)
    header, matrix = read_matrix(result, tmp_path)
    assert (header["body"], header["sample_boundaries"]) == ([700] * 3, [0, 13, 26, 39])
    long = [region for region in regions if region[1] - region[0] >= 7]
    assert result.notes.set_index("what")["count"]["region(s), each with fewer bases than its 7 bins"] == 25 - len(long)

    sites = pd.read_csv(calls["wt1"], sep="\t", names=["chrom", "pos", "strand", "c", "t", "context", "bases"])
    sites = sites.query("chrom == 'chr2' and context == 'CHH' and c + t >= 3")
    levels = dict(zip(sites.pos - 1, sites.c / (sites.c + sites.t), strict=True))
    expected = pd.DataFrame([slow_row(levels, region, regions, options) for region in long])
    np.testing.assert_allclose(matrix.iloc[:, -13:], expected, atol=1e-5)
    table = result.profile.query("context == 'CHH'")
    assert table.part.tolist() == ["upstream"] * 3 + ["body"] * 7 + ["downstream"] * 3
    assert table.n.tolist() == expected.count().tolist()
    np.testing.assert_allclose(table.naive, expected.mean(), atol=1e-6)


def test_lost_cpgs_bend_the_naive_curve_but_not_the_corrected_one(tmp_path):
    plant = make_plant(2000, 3, contexts=("CG",))
    genes = plant.regions.filter(type="gene")
    (tmp_path / "calls.txt").write_text(report_text(plant, 3, unconverted=0))
    (tmp_path / "genes.bed").write_text(bed_text(genes))
    body = profile(tmp_path / "calls.txt", tmp_path / "genes.bed").profile.query("part == 'body'")
    assert (body.naive - genes["level"].mean()).abs().max() > 0.15
    assert (body.corrected - genes["level"].mean()).abs().max() < 0.02


def test_arabidopsis_shows_gene_body_and_transposon_methylation(reference):
    folder = reference / "data/arabidopsis"
    files = {name: folder / f"{name}.Chr3_1Mb.CX_report.txt.gz" for name in ("WT", "met1-3")}
    genes = profile(files, folder / "TAIR10.Chr3_1Mb.gff3.gz").profile.query("part == 'body'")
    wild, mutant = (genes[genes["sample"] == name].set_index("position").corrected for name in files)
    assert wild[0.4:0.8].min() > 0.1 and max(wild.iloc[0], wild.iloc[-1]) < 0.03 and mutant.max() < 0.015
    repeats = profile(files["WT"], folder / "TAIR10.Chr3_1Mb.gff3.gz", ProfileOptions("transposon"), reading=ALL)
    means = repeats.profile.groupby(["context", "part"]).corrected.mean()
    for context in ("CHG", "CHH"):
        assert means[context, "body"] > 4 * max(means[context, "upstream"], means[context, "downstream"])


def test_classes_come_from_a_bed_column_or_from_transcripts_in_a_table(calls, test_data, tmp_path):
    of_bed = profile(calls["wt1"], test_data / "plant_regions.bed", ProfileOptions(class_column=7))
    of_table = profile(calls["wt1"], test_data / "plant.gff3", classes=test_data / "plant_classes.tsv")
    bodies = [one.profile.query("part == 'body'").groupby("class").naive.mean() for one in (of_bed, of_table)]
    assert bodies[0].index.tolist() == ["high", "low", "transposon"]
    assert (
        bodies[1].tolist() == pytest.approx(bodies[0].tolist()[:2]) and bodies[1]["low"] > 0.7 > 0.1 > bodies[1]["high"]
    )
    header, matrix = read_matrix(of_bed, tmp_path)
    assert header["group_labels"] == ["high", "low", "transposon"]
    assert matrix[3][header["group_boundaries"][2] :].str.startswith("te").all()
    assert [text.get_text().split()[0] for text in of_bed.figure().subfigs[0].legends[0].texts] == header[
        "group_labels"
    ]
    with pytest.raises(DataError, match="no id joins"):
        profile(calls["wt1"], test_data / "plant.gff3", classes=pd.DataFrame({"name": ["x", "y"], "class": ["a", "b"]}))
    with pytest.raises(DataError, match="there are 80 classes"):
        profile(calls["wt1"], test_data / "plant_regions.bed", ProfileOptions(class_column=4))


def test_the_command_draws_groups_as_the_mean_of_their_samples(run, calls, test_data, tmp_path):
    arguments = ["--annotation", test_data / "plant.gff3", "--group", "WT", "WT", "mutant", "--out-dir", tmp_path]
    finished = run("profile", "--calls", *calls.values(), *arguments, "--context", "all")
    assert finished.out.startswith("CG methylation of genes is ")
    samples, groups = (pd.read_csv(tmp_path / name, sep="\t") for name in ("profile.tsv", "profile_groups.tsv"))
    members = samples[samples["sample"].str.contains("wt")].groupby(["context", "bin"])
    np.testing.assert_allclose(groups.query("group == 'WT'").corrected, members.corrected.mean(), atol=1e-6)
    np.testing.assert_allclose(groups.query("group == 'WT'").ci_low, members.ci_low.min(), atol=1e-6)
    assert all((tmp_path / name).read_bytes().startswith(b"%PDF") for name in ("profile.pdf", "heatmap.pdf"))


def test_a_single_region_without_flanks_can_be_drawn(calls, tmp_path):
    (tmp_path / "a.bed").write_text("chr1\t1000\t4000\n")
    result = profile(calls["wt1"], tmp_path / "a.bed", ProfileOptions(flank=0))
    assert set(result.profile.part) == {"body"} and result.profile.ci_low.isna().all()
    result.save(tmp_path / "out", figure_format="svg")


def test_what_cannot_be_profiled_is_refused(calls, tmp_path):
    (tmp_path / "far.bed").write_text("chr1\t9000000\t9004000\n")
    with pytest.raises(DataError, match="no cytosine with enough reads"):
        profile(calls, tmp_path / "far.bed")
    with pytest.raises(DataError, match="no cytosine with enough reads"):
        profile(calls["wt1"], pd.DataFrame([["chr1", 1000, 4000]]), ProfileOptions(min_coverage=500))
    (tmp_path / "points.bed").write_text("chr1\t900\t905\n")
    with pytest.raises(DataError, match="fewer bases than its 10 bins"):
        profile(calls, tmp_path / "points.bed")
    with pytest.raises(UsageError, match="no multiple"):
        ProfileOptions(flank=250)
