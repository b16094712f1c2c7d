"""The first workflow, from the installed repository, gives the same tables on Pulsar as on Galaxy's own machine."""

import os

from harness.history import History
from harness.paths import WORKFLOWS
from harness.pulsar import REMOTE_HISTORY
from simulate.coding import METHYLATED, MOSAIC, UNMETHYLATED, coding_sequences
from simulate.sequences import fasta_text, write_text

COUNT = int(os.environ.get("CPGKIT_PULSAR_SPECIES", 3))
SPECIES = {"mosaic": MOSAIC, "methylated": METHYLATED, "unmethylated": UNMETHYLATED}
TABLES = ("Methylation types", "Peaks", "Bootstrap")


def run_workflow(history, files):
    sequences = history.collect(dict(zip(files, history.link_all(list(files.items()), "fasta"), strict=True)))
    invocation = history.invoke(WORKFLOWS["methylation-type"], {"Sequences": sequences})
    assert history.content(invocation["outputs"]["Overview"]).startswith(b"\x89PNG")
    jobs = history.galaxy.jobs.get_jobs(invocation_id=invocation["id"], limit=COUNT + 10)
    runners = [history.galaxy.jobs.show_job(job["id"], full_details=True) for job in jobs]
    return {table: history.content(invocation["outputs"][table]).decode() for table in TABLES}, runners


def test_pulsar_gives_the_local_tables(account, tmp_path):
    kinds = {f"espèce {number} 蜂": list(SPECIES)[number % len(SPECIES)] for number in range(COUNT)}
    files = {
        name: write_text(tmp_path / f"{seed}.fa", fasta_text(coding_sequences(SPECIES[kind], 800, seed).items()))
        for seed, (name, kind) in enumerate(kinds.items())
    }
    local, local_jobs = run_workflow(History(account, "here"), files)
    remote, remote_jobs = run_workflow(History(account, REMOTE_HISTORY), files)

    assert remote == local
    rows = [line.split("\t") for line in remote["Methylation types"].splitlines()[1:]]
    assert {row[0]: row[3] for row in rows} == kinds
    assert ["/pulsar/staging/" in job["command_line"] for job in remote_jobs] == [True] * (COUNT + 1)
    assert not any("/pulsar/staging/" in job["command_line"] for job in local_jobs)
