"""Large annotations with the long attributes that NCBI and GENCODE write."""

from collections.abc import Callable, Iterator
from pathlib import Path

from simulate.genomes import Gene
from simulate.large import spread_genes

_EXONS, _ISOFORMS = 10, 3
_LINES_OF_A_GENE = 1 + _ISOFORMS * (1 + 2 * (_EXONS - 1))

Row = tuple[str, int, int, str]  # type, start, end and attributes


def write_ncbi_gff3(path: Path, lines: int) -> None:
    _write(path, lines, "##gff-version 3\n", _ncbi_rows)


def write_gencode_gtf(path: Path, lines: int) -> None:
    _write(path, lines, "##format: gtf\n", _gencode_rows)


def _write(path: Path, lines: int, top: str, rows_of: Callable[[Gene, int], Iterator[Row]]) -> None:
    genes = spread_genes(-(-lines // _LINES_OF_A_GENE), 24, 120_000_000, 18, _EXONS)
    with path.open("w") as stream:
        stream.write(top)
        for number, gene in enumerate(genes):
            for kind, start, end, attributes in rows_of(gene, number):
                phase = 0 if kind == "CDS" else "."
                stream.write(
                    f"{gene.chrom}\tGnomon\t{kind}\t{start + 1}\t{end}\t.\t{gene.strand}\t{phase}\t{attributes}\n"
                )


def _isoforms(gene: Gene, number: int) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each skips another exon."""
    for isoform in range(_ISOFORMS):
        yield number * _ISOFORMS + isoform, gene.exons[: isoform + 1] + gene.exons[isoform + 2 :]


def _ncbi_rows(gene: Gene, number: int) -> Iterator[Row]:
    symbol, link = f"LOC{100_000_000 + number}", f"Dbxref=GeneID:{100_000_000 + number}"
    about = f"gene={symbol};product=tyrosine-protein phosphatase 69D-like%2C transcript variant X1"
    yield "gene", gene.start, gene.end, f"ID=gene-{symbol};{link};Name={symbol};gbkey=Gene;gene_biotype=protein_coding"
    for isoform, exons in _isoforms(gene, number):
        rna, protein = f"XM_{isoform:09}.2", f"XP_{isoform:09}.1"
        of_rna = f"{link},GenBank:{rna};gbkey=mRNA;{about};transcript_id={rna}"
        of_protein = f"{link},GenBank:{protein};Name={protein};gbkey=CDS;{about};protein_id={protein}"
        if number % 50 == 0:
            of_protein += f";partial=true;start_range=.,{gene.start + 1}"
        evidence = "model_evidence=Supporting evidence includes similarity to: 12 Proteins%2C and 100%25 coverage"
        yield "mRNA", gene.start, gene.end, f"ID=rna-{rna};Parent=gene-{symbol};{evidence};{of_rna}"
        for rank, exon in enumerate(exons, 1):
            yield "exon", *exon, f"ID=exon-{rna}-{rank};Parent=rna-{rna};{of_rna}"
        for part in gene.coding(exons):
            yield "CDS", *part, f"ID=cds-{protein};Parent=rna-{rna};{of_protein}"


def _gencode_rows(gene: Gene, number: int) -> Iterator[Row]:
    gene_id, about = f'gene_id "ENSG{number:011}.7";', f'gene_type "protein_coding"; gene_name "ZNF{number}";'
    tail = f'level 2; hgnc_id "HGNC:{number}"; havana_gene "OTTHUMG{number:011}.4";'
    yield "gene", gene.start, gene.end, f"{gene_id} {about} {tail}"
    for isoform, exons in _isoforms(gene, number):
        head = f'{gene_id} transcript_id "ENST{isoform:011}.2"; {about} transcript_type "protein_coding";'
        tags = f'protein_id "ENSP{isoform:011}.1"; tag "{"cds_end_NF" if isoform % 8 == 0 else "basic"}"; {tail}'
        yield "transcript", gene.start, gene.end, f"{head} {tags}"
        for rank, (exon, part) in enumerate(zip(exons, gene.coding(exons), strict=True), 1):
            attributes = f'{head} exon_number {rank}; exon_id "ENSE{isoform * _EXONS + rank:011}.1"; {tags}'
            yield "exon", *exon, attributes
            yield "CDS", *part, attributes
