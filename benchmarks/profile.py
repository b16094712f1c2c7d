"""``profile`` against deepTools 4's computeMatrix and plotProfile, which must be on the PATH."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.levels import FOUR, prepare_four, whole_methylomes
from benchmarks.timing import CPGKIT, Case, Result, cached, measure, side_by_side
from simulate.large import site_blocks, spread_genes, write_bed6, write_calls, write_levels

_SEQUENCES, _LENGTH = 5, 24_000_000


def commands(folder: Path) -> tuple[str, str]:
    """Ours from coverage files, and deepTools' from bigWigs of the same sites, with the same bins."""
    samples = [f"profile{number}" for number in range(4)]
    for seed, name in enumerate(samples):
        sites = site_blocks(2_000_000, _SEQUENCES, _LENGTH, seed)
        cached(folder / f"{name}.cov", partial(write_calls, blocks=sites))
        sites = site_blocks(2_000_000, _SEQUENCES, _LENGTH, seed)
        cached(folder / f"{name}.bw", partial(write_levels, blocks=sites, sequences=_SEQUENCES, length=_LENGTH))
    cached(
        folder / "profile.bed", lambda path: write_bed6(path, spread_genes(20_000, _SEQUENCES, _LENGTH, 16, exons=4))
    )
    texts, bigwigs = (" ".join(f"{name}.{kind}" for name in samples) for kind in ("cov", "bw"))
    return (
        f"{CPGKIT} profile --calls {texts} --annotation profile.bed --body-bins 40 --out-dir profile",
        f"computeMatrix scale-regions -S {bigwigs} -R profile.bed -b 2000 -a 2000 -m 4000 -bs 100 -p 2 -o scaled.gz"
        " && plotProfile -m scaled.gz --perGroup -o scaled.pdf",
    )


def targets(folder: Path) -> Iterator[Result]:
    ours, peer = side_by_side(commands(folder), folder, 7)
    job = "profile, 20,000 genes, 4 samples of 2 million sites"
    yield Result(job, ours, "computeMatrix and plotProfile", peer.seconds, "at least 2x")
    whole = measure(f"{CPGKIT} profile {whole_methylomes(folder)} --context all --out-dir whole-profile", folder, 1)
    yield Result("profile, 6 samples of 50 million cytosines", whole, target="under 2 GB")


CASES = [
    Case(
        "profile, three contexts",
        "4 samples of 1 million cytosines",
        prepare_four,
        f"profile --calls {' '.join(FOUR)} --annotation cx.gff3 --context all --out-dir profile",
        f"cpgkit.profile({FOUR}, 'cx.gff3', reading=cpgkit.CallsOptions(context='all')).profile",
    )
]
