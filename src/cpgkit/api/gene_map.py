"""What ``diff`` takes from an annotation."""

from cpgkit.core.coordinates import SequenceIndex
from cpgkit.core.intervals import Cover
from cpgkit.differential.options import DiffOptions
from cpgkit.differential.tables import GeneMap
from cpgkit.io.annotation import read_annotation
from cpgkit.io.annotation.features import of_transcripts
from cpgkit.io.annotation.regions import select_regions
from cpgkit.io.text.streams import Source
from cpgkit.methylome.regions import placed

#: The parts of genes, and the kind of feature whose pieces they are.
_PARTS = {"promoter": "promoter", "exon": "transcript", "intron": "intron"}
_NOUNS = ("gene", "transcript", "promoter", "exon", "intron", "transposon")


def read_gene_map(source: Source, options: DiffOptions, index: SequenceIndex, threads: int | None) -> GeneMap:
    annotation = read_annotation(source, threads)
    features = select_regions(annotation, options.feature, options.promoter_length)
    starts, ends, _ = placed(features, index)
    # A GO analysis needs the gene's id, also where its promoter is what was tested.
    one_for_each_gene = not features["gene"].has_nulls() and features["gene"].is_unique().all()
    names = features["gene" if one_for_each_gene else "name"]
    if not annotation.has_gene_models:
        return GeneMap("given region", names, starts, ends, {"inside": Cover(starts, ends)}, "outside")
    parts = {}
    for part, kind in _PARTS.items():
        pieces = placed(of_transcripts(annotation, kind, True, options.promoter_length), index)
        parts[part] = Cover(pieces.starts, pieces.ends)
    noun = (options.feature or "gene").lower()
    return GeneMap(noun if noun in _NOUNS else "feature", names, starts, ends, parts, "intergenic")
