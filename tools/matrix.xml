<tool id="cpgkit_matrix" name="Boundary matrix" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>line up methylation levels around boundaries, for COMPARE</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        $link($calls, "calls")
        ln -s '$annotation' annotation &&
        python '$__tool_directory__/scripts/matrix.py'
        --calls $linked($calls, "calls")
        --annotation annotation
        --boundary $boundary
        --flank $flank
        --bin-size $bin_size
        --context $context
        --min-coverage $reading.min_coverage
        @READING@
        --output matrix.tsv
        @THREADS@
    ]]></command>
    <inputs>
        <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" label="Methylation calls" help="For each cytosine, as from Bismark or modkit. One sample. The reads of several files, such as replicates, are added up."/>
        <expand macro="annotation" help="Genes as GFF3, GTF or BED12, or regions as BED, for the same version of the genome."/>
        <param argument="--boundary" type="select" label="Boundary" help="Each is read 5' to 3' on its own strand.">
            <option value="intron-exon" selected="true">From intron to exon</option>
            <option value="exon-intron">From exon to intron</option>
            <option value="utr5-cds">From 5' UTR to coding sequence</option>
            <option value="cds-utr3">From coding sequence to 3' UTR</option>
            <option value="tss">Transcription start sites</option>
            <option value="tes">Transcription end sites</option>
            <option value="island">Upstream edges of CpG islands (BED)</option>
            <option value="start">Starts of regions (BED)</option>
            <option value="end">Ends of regions (BED)</option>
            <option value="center">Centres of regions (BED)</option>
        </param>
        <param argument="--flank" type="integer" min="1" max="20000" value="100" label="Bases on each side" help="Exons, introns and islands that are shorter than this are left out."/>
        <param argument="--bin-size" type="integer" min="1" value="1" label="Bases in each column" help="Raise it if COMPARE finds too few values at most positions. It must divide the bases on each side."/>
        <expand macro="context"/>
        <expand macro="reading">
            <param argument="--min-coverage" type="integer" min="1" value="3" label="Fewest reads at a cytosine"/>
        </expand>
    </inputs>
    <outputs>
        <!-- As tabular, Galaxy would guess each cell's type, which takes ten times as long as the job. -->
        <data name="matrix" format="tsv" from_work_dir="matrix.tsv" label="${tool.name} on ${on_string}: ${boundary}"/>
    </outputs>
    <tests>
        <!-- The 600 simulated genes have 891 inner exons. -->
        <test expect_num_outputs="1">
            <param name="calls" value="calls.cov.gz"/>
            <param name="annotation" value="genome.gff3.gz"/>
            <output name="matrix" ftype="tsv">
                <assert_contents>
                    <has_n_lines n="892"/>
                    <has_n_columns n="201"/>
                    <has_text_matching expression="^region\t-100\t-99\t.*\t99\n"/>
                    <has_line_matching expression="chr1:817:-:gene1\t.*\t[01]\.\d+\t.*"/>
                </assert_contents>
            </output>
            <expand macro="says" text="left out 600 boundaries: the exon is first or last"/>
        </test>
        <test expect_num_outputs="1">
            <param name="calls" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
            <param name="annotation" value="genome.bed"/>
            <param name="boundary" value="tss"/>
            <param name="flank" value="50"/>
            <param name="bin_size" value="25"/>
            <section name="reading">
                <param name="min_coverage" value="5"/>
                <param name="modification" value="5hmC"/>
                <param name="merge_strands" value="true"/>
                <param name="format" value="bedmethyl"/>
            </section>
            <output name="matrix" ftype="tsv">
                <assert_contents>
                    <has_n_lines n="601"/>
                    <has_line line="region&#9;-50&#9;-25&#9;0&#9;25"/>
                    <has_line_matching expression="chr1:1326:-:gene1\S*(\t(NA|[01]\.\d+)){4}"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="calls" value="calls.CX_report.txt.gz"/>
            <param name="annotation" value="other_assembly.gtf"/>
            <param name="context" value="CHH"/>
            <expand macro="says" text="share no sequence name"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds every boundary of one kind in an annotation, such as each step from intron to exon, and lines up the methylation
levels around them. Give the result to **COMPARE**, which measures the step in methylation across the boundary.

**Input**

@CALLS_HELP@

The calls and the annotation must name their sequences alike: ``chr1`` is not ``1``.

**Which boundaries are kept**

- Between intron and exon: the exon is not the first or last of any transcript, both are at least as long as the flank,
  and no other exon or splice site lies in the flanks.
- Between UTR and coding sequence: that end of the coding sequence is complete, and both flanks lie in one exon.
- Islands: the island is at least as long as the flank, and no other island lies in the upstream flank.

The job's log counts what each rule removed. If few boundaries are left, try fewer bases on each side.

**Reading the result**

A row is one boundary, named by its chromosome, coordinate and strand. A column is a position: negative ones lie
upstream, and 0 is the first base downstream. A cell is the share of methylated reads, from 0 to 1. Most cells are
``NA``, because most positions hold no covered cytosine. That is expected.

The matrix has the datatype ``tsv``. For a tool that takes only ``tabular``, change the datatype in the dataset's
attributes.
    ]]></help>
    <expand macro="cite_compare"/>
</tool>
