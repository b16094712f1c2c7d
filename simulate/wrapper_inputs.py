"""Test data that only the Galaxy wrappers and workflows need. It comes last, and builds on the others' files."""

import gzip
from pathlib import Path

from simulate.coding import METHYLATED, MOSAIC, UNMETHYLATED, coding_sequences
from simulate.sequences import fasta_text, write_text


def write_test_data(folder: Path) -> None:
    (folder / "all_fasta.loc").write_text("simulated\tsimulated\tSimulated genome\t${__HERE__}/genome.fa.gz\n")
    # The IWC takes no file over 100 kB for a workflow's test.
    for seed, (name, kind) in enumerate({"bee": MOSAIC, "mouse": METHYLATED, "fly": UNMETHYLATED}.items()):
        write_text(folder / f"{name}.fa.gz", fasta_text(coding_sequences(kind, 330, seed).items()))
    calls = gzip.decompress((folder / "calls.cov.gz").read_bytes()).decode().splitlines(keepends=True)
    write_text(folder / "leaf.cov.gz", "".join(calls[::3]))
