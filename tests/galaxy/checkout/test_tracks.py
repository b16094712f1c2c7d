"""Every BED and bedGraph that the wrappers' tests made, as BEDOPS and bedtools judge it."""

import subprocess

import pytest


def faults(text, datatype):
    """sort-bed checks each line's form, and bedtools the order, the overlaps and the numbers."""
    column = "4" if datatype == "bedgraph" else "5"
    found = []
    for command in (["sort-bed", "-"], ["bedtools", "merge", "-d", "-1", "-c", f"1,{column}", "-o", "count,sum"]):
        judged = subprocess.run(command, input=text, capture_output=True)
        if judged.returncode or judged.stderr:
            found.append(judged.stderr.decode())
    merged = [line.split(b"\t") for line in judged.stdout.splitlines()]
    if sum(int(row[3]) for row in merged) != text.count(b"\n"):
        found.append("some lines were passed over")
    if datatype == "bedgraph" and any(row[3] != b"1" for row in merged):
        found.append("windows overlap")
    return found


@pytest.mark.parametrize(
    "text",
    [
        b"chrom\tstart\tend\tlevel\nchr1\t0\t10\t0.5\n",
        b"chr1\t10\t5\t0.5\n",
        b"chr1\t20\t30\t0.5\nchr1\t0\t10\t0.5\n",
        b"chr1\t0\t10\t0.5\nchr1\t9\t20\t0.5\n",
        b"chr1\t0\t10\tNA\n",
    ],
)
def test_the_judges_refuse_a_bad_track(text):
    assert faults(text, "bedgraph")


@pytest.mark.parametrize("command", ["cpgoe", "diff", "dmp", "levels"])
def test_tracks_are_valid(galaxy, tool_results, command):
    jobs = [result["data"]["job"] for result in tool_results[command]]
    histories = {job["history_id"] for job in jobs if job["state"] == "ok"}
    datasets = [dataset for history in histories for dataset in galaxy.datasets.get_datasets(history_id=history)]
    ours = [
        galaxy.datasets.show_dataset(item["id"]) for item in datasets if item.get("extension") in ("bed", "bedgraph")
    ]
    tracks = [item for item in ours if item["creating_job"] in {job["id"] for job in jobs} and item["state"] == "ok"]
    assert tracks
    for track in tracks:
        assert faults(galaxy.datasets.download_dataset(track["id"]), track["extension"]) == [], track["name"]
