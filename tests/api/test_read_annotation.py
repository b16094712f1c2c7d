import pandas as pd
import pytest

import cpgkit
from cpgkit.api.inputs import as_source
from cpgkit.io.annotation import read_annotation
from simulate.genomes import bed12_text, gff3_text, gtf_text, make_genome
from simulate.sequences import write_text

GENES = make_genome(12, seed=4, chromosomes=2).genes
PUBLIC = (
    "annotation/Amel.pcg.ncbi.gff3 annotation/agat_1.gff3 annotation/agat_ensembl.gff annotation/agat_multiparent.gff "
    "annotation/agat_refseq_no_mRNA.gff annotation/agat_tsebra_bare_ids.gff annotation/augustus_native.gff.gz "
    "annotation/flybase.gff3 annotation/pasa_assemblies.gff3.gz annotation/ucsc_refseq.hg19.chr21.bed12 "
    "annotation/ucsc_refseq.hg19.chr21.gtf arabidopsis/TAIR10.Chr3_1Mb.gff3.gz imr90/cpgi.hg18.chr20-22.bed"
)


def tables(data):
    found = read_annotation(as_source(data, "x"))
    return [table.rows() for table in (found.transcripts, found.genes, found.exons, found.cds, found.cds_ends)]


@pytest.mark.parametrize("name", PUBLIC.split())
def test_the_frame_is_the_same_annotation_as_the_file(reference, name):
    path = reference / "data" / name
    assert tables(cpgkit.read_annotation(path)) == tables(path)


@pytest.mark.parametrize("write", [gff3_text, gtf_text, bed12_text])
def test_choosing_rows_by_gene_keeps_whole_genes(tmp_path, write):
    frame = cpgkit.read_annotation(write_text(tmp_path / "all", write(GENES)))
    names = [f"{gene.name}.1" if write is bed12_text else gene.name for gene in GENES[::3]]
    assert tables(frame[frame.gene.isin(names)]) == tables(write_text(tmp_path / "some", write(GENES[::3])))


def test_a_beds_further_columns_keep_their_places(tmp_path):
    frame = cpgkit.read_annotation(write_text(tmp_path / "x", "c\t0\t9\t007\t5\t-\tLTR\nc\t20\t29\tnan\t50\t+\tDNA\n"))
    found = read_annotation(as_source(frame[frame.column5 > 0], "x"), class_column="7")
    assert found.transcripts.select("gene", "strand", "class").rows() == [("007", "-", "LTR"), ("nan", "+", "DNA")]


def test_the_tools_take_the_frame_and_the_table_that_it_saves(test_data, tmp_path):
    frame = cpgkit.read_annotation(path := test_data / "genome.gff3.gz")
    frame.save(tmp_path)
    for annotation in (frame, tmp_path / "annotation.tsv"):
        for job in (
            lambda genes: cpgkit.cpgoe(test_data / "genome.fa.gz", annotation=genes),
            lambda genes: cpgkit.matrix(test_data / "calls.cov.gz", genes),
        ):
            pd.testing.assert_frame_equal(job(annotation), job(path))
