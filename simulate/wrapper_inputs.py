"""Test data that only the Galaxy wrappers need. It is derived from what the other generators have written."""

import re
from pathlib import Path


def write_test_data(folder: Path) -> None:
    (folder / "all_fasta.loc").write_text("simulated\tsimulated\tSimulated genome\t${__HERE__}/genome.fa.gz\n")
    # In a wrapper's test a sample is named after its file, extension included, and the models must agree.
    models = (folder / "models.tsv").read_text()
    (folder / "models_by_file_name.tsv").write_text(re.sub(r"\n(\w+)\t", r"\n\1.tsv\t", models))
