"""Methylation at the places that an annotation names, for matrix and calibrate."""

import logging
from collections.abc import Sequence

import numpy as np

from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.intervals import Cover
from cpgkit.io.calls.options import CallsOptions
from cpgkit.io.calls.reader import CallsFile, require_alike
from cpgkit.io.sequence.matching import require_shared
from cpgkit.io.text.streams import Source
from cpgkit.methylome.sites import Sites, joined, summed

log = logging.getLogger(__name__)


def read_sites_within(
    sources: Sequence[Source],
    options: CallsOptions,
    wanted: Cover,
    index: SequenceIndex,
    annotation: str,
    min_coverage: int,
    threads: int | None,
) -> tuple[Sites, list[str]]:
    """The files' summed sites that lie in ``wanted`` and have enough reads, and the sequences that they mention.

    ``index`` must hold the annotation's sequences, and no others. The files stream past, and only these sites stay.
    """
    annotated = index.names
    files: list[CallsFile] = []
    pooled: list[Sites] = []
    for source in sources:
        files.append(file := CallsFile(source, options, index, threads, within=wanted))
        require_alike(files)
        blocks = (joined([block]) for block in file.blocks())  # sorted keys are much quicker to look up
        sites = file.distinct([block.take(wanted.overlaps(block.keys, block.keys + 1)) for block in blocks])
        file.report_repeats()
        require_shared(file.sequences, file.name, annotated, annotation)
        pooled = [summed(joined([*pooled, sites]))]
    (sites,) = pooled
    if files[0].has_counts:
        enough = sites.total >= min_coverage
        shallow = np.count_nonzero(~enough)
        log.info(
            "Of %d cytosines in the regions, %d have under %d reads and are left out.",
            len(enough),
            shallow,
            min_coverage,
        )
        sites = sites.take(enough)
    return sites, list({name: None for file in files for name in file.sequences})
