"""One simulated methylome, and ways to read files of it back."""

from contextlib import closing, nullcontext

import numpy as np
import pytest

from cpgkit import CallsOptions, DataError
from cpgkit.core.coordinates import SequenceIndex, position_of, sequence_of
from cpgkit.io.calls.reader import CallsFile
from cpgkit.io.sequence.cytosines import Cytosines
from cpgkit.methylome.store import Methylome
from simulate.genomes import make_genome
from simulate.methylomes import make_methylome, merged_cpgs

GENOME = make_genome(6, seed=7, chromosomes=2)
FASTA = "".join(f">{name}\n{bases}\n" for name, bases in GENOME.sequences.items())
SITES = make_methylome(GENOME, seed=8, length=3000)


def read(path, block_bytes=99_999, **options):
    """From each sequence and 0-based position to its methylated reads and its total."""
    index, options = SequenceIndex(), CallsOptions(**options)
    with closing(Cytosines(options.genome, index, 1)) if options.genome else nullcontext() as genome:
        file = CallsFile(path, options, index, block_bytes=block_bytes, genome=genome)
        with Methylome(index) as methylome:
            methylome.add("sample", file)
            sites = methylome.pooled()
    places = zip(np.array(index.names)[sequence_of(sites.keys)].tolist(), position_of(sites.keys).tolist(), strict=True)
    return dict(zip(places, zip(sites.methylated.tolist(), sites.total.tolist(), strict=True), strict=True))


def refusal(path, **options):
    """The message without the path, which holds the test's name and so would match much."""
    with pytest.raises(DataError) as refused:
        read(path, **options)
    return str(refused.value).replace(str(path), "FILE")


def truth(context="CG"):
    return {site[:2]: site[-2:] for site in SITES if site.total and context in (site.context, "all")}


def merged_truth():
    return {site[:2]: site[-2:] for site in merged_cpgs(SITES)}


def coverage_text(sites, start=1, end=1):
    """Six columns, whatever the sites' contexts, with start and end this far from the 0-based position."""
    return "".join(
        f"{s.chrom}\t{s.start + start}\t{s.start + end}\t{s.percent:.0f}\t{s.methylated}\t{s.total - s.methylated}\n"
        for s in sites
        if s.total
    )
