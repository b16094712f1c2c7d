<tool id="cpgkit_matrix" name="Boundary matrix" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>line up methylation levels around boundaries, for COMPARE</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("calls") $context $boundary</token>
    </macros>
    <expand macro="edam" operation="operation_3204"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/matrix.py' @JOB@
        $files("--calls", "calls")
        --annotation '$annotation'
        --boundary $boundary
        --flank $flank
        --bin-size $bin_size
        --min-coverage $reading.min_coverage
        $reading.pool_unlike
        @READING@
        #if $separate
            --separate --out-dir matrices
        #else
            --output matrix.tsv
        #end if
        --notes matrix_notes.tsv
    ]]></command>
    <expand macro="job" wrapper="matrix.xml" datasets="calls annotation genome" options="$each('--name', [$typed('sample_name')] if $typed('sample_name') else $names('calls')) + $one('--feature', 'feature')"/>
    <inputs>
        <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Methylation calls" help="Choose one or more files, as from Bismark or modkit, or a collection."/>
        <param argument="--separate" type="boolean" truevalue="--separate" falsevalue="" checked="false" label="A matrix for each file" help="To compare conditions. Otherwise the files are replicates of one sample, and their reads are added up."/>
        <expand macro="sample_name" help="For a single matrix. Leave it empty for the datasets' names."/>
        <expand macro="annotation" help="Genes as GFF3, GTF or BED12, or regions as BED, for the same version of the genome."/>
        <param argument="--boundary" type="select" label="Boundary" help="Each is read 5' to 3' on its own strand.">
            <option value="intron-exon" selected="true">From intron to exon</option>
            <option value="exon-intron">From exon to intron</option>
            <option value="utr5-cds">From 5' UTR to coding sequence</option>
            <option value="cds-utr3">From coding sequence to 3' UTR</option>
            <option value="tss">Transcription start sites</option>
            <option value="tes">Transcription end sites</option>
            <option value="island">Upstream edges of CpG islands (BED)</option>
            <option value="start">Starts of regions or features</option>
            <option value="end">Ends of regions or features</option>
            <option value="center">Centres of regions or features</option>
        </param>
        <expand macro="text" argument="--feature" label="Type of feature" help="For the last four kinds of boundary in a GFF3 or GTF: a type from its third column, such as transposable_element."/>
        <param argument="--flank" type="integer" min="1" max="20000" value="100" label="Bases on each side" help="Exons, introns and islands that are shorter than this are left out."/>
        <param argument="--bin-size" type="integer" min="1" value="1" label="Bases in each column" help="Wider columns give a smaller matrix. It must divide the bases on each side."/>
        <expand macro="context"/>
        <expand macro="reading">
            <expand macro="min_coverage"/>
            <param argument="--pool-unlike" type="boolean" truevalue="--pool-unlike" falsevalue="" checked="false" label="Add up files that are plainly not replicates"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="notes" command="matrix"/>
        <!-- As tabular, Galaxy would guess each cell's type, which takes ten times as long as the job. -->
        <data name="matrix" format="tsv" from_work_dir="matrix.tsv" label="@FUNCTIONS@@SUBJECT@ matrix">
            <filter>not separate</filter>
        </data>
        <collection name="matrices" type="list" label="@FUNCTIONS@@SUBJECT@ matrices">
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.tsv" directory="matrices" format="tsv"/>
            <filter>separate</filter>
        </collection>
    </outputs>
    <tests>
        <!-- The 600 simulated genes have 891 inner exons. -->
        <test expect_num_outputs="2">
            <param name="calls" value="calls.cov.gz"/>
            <param name="sample_name" value="leaf"/>
            <param name="annotation" value="genome.gff3.gz"/>
            <expand macro="has_row" name="matrix" ftype="tsv" row="chr1:817:-:gene1\S*\t.*\t[01]\.\d+\t.*">
                <has_line_matching expression="region\t-100\t-99\t.*\t99"/>
                <has_n_lines n="892"/>
            </expand>
            <expand macro="has_row" name="notes" row="left out\t.*\t600\tboundaries: the exon is first or last.*"/>
            <expand macro="answers" opening="leaf"/>
        </test>
        <!-- A file's own format goes before the one for all files. -->
        <test expect_num_outputs="2">
            <param name="calls" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
            <param name="annotation" value="genome.bed"/>
            <param name="boundary" value="tss"/>
            <param name="flank" value="50"/>
            <param name="bin_size" value="25"/>
            <conditional name="genome">
                <param name="origin" value="history"/>
                <param name="fasta" value="genome.fa.gz"/>
            </conditional>
            <section name="reading">
                <param name="min_coverage" value="5"/>
                <param name="pool_unlike" value="true"/>
                <param name="modification" value="5hmC"/>
                <param name="merge_strands" value="true"/>
                <param name="level_unit" value="percent"/>
                <param name="format" value="cgmap"/>
                <repeat name="formats">
                    <param name="dataset" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
                    <param name="format" value="bedmethyl"/>
                </repeat>
            </section>
            <expand macro="has_row" name="matrix" ftype="tsv" row="chr1:1326:-:gene1\S*(\t(NA|[01]\.\d+)){4}">
                <has_line_matching expression="region\t-50\t-25\t0\t25"/>
                <has_n_lines n="601"/>
            </expand>
        </test>
        <test expect_num_outputs="2">
            <param name="calls" value="plant_wt1.CX_report.txt.gz,plant_mutant.CX_report.txt.gz"/>
            <param name="separate" value="true"/>
            <param name="annotation" value="plant.gff3"/>
            <param name="boundary" value="start"/>
            <param name="feature" value="transposable_element"/>
            <param name="bin_size" value="50"/>
            <param name="context" value="CHH"/>
            <output_collection name="matrices" type="list" count="2">
                <element name="plant_wt1.CX_report.txt.gz" ftype="tsv">
                    <assert_contents>
                        <has_line_matching expression="chr1:\S+context=CHH\S+(\t\S+){4}"/>
                        <has_line_matching expression="chr1:18356:\+:te8(\t0\.\d+){4}"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="calls" value="plant_wt1.CX_report.txt.gz,plant_mutant.CX_report.txt.gz"/>
            <param name="annotation" value="plant.gff3"/>
            <param name="boundary" value="tss"/>
            <expand macro="refuses" opening="replicates"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds every boundary of one kind in an annotation, such as each step from intron to exon, and lines up the methylation
levels around them. Give the result to **COMPARE**, which measures the step in methylation across the boundary.

**Input**

@CALLS_HELP@

To compare conditions, make a matrix for each file. Otherwise several files are added up, as replicates.

**Which boundaries are kept**

- Between intron and exon: the exon is not the first or last of any transcript, both are at least as long as the flank,
  and no other exon or splice site lies in the flanks.
- Between UTR and coding sequence: that end of the coding sequence is complete, and both flanks lie in one exon.
- Islands: the island is at least as long as the flank, and no other island lies in the upstream flank.

The **notes** count what each rule removed. If few boundaries are left, try fewer bases on each side.

**Reading the result**

A row is one boundary, named by its chromosome, coordinate and strand. A column is a position: negative ones lie
upstream, and 0 is the first base downstream. A cell is the share of methylated reads, from 0 to 1. Most cells are
``NA``, because most positions hold no covered cytosine. That is expected.

The matrix has the datatype ``tsv``. For a tool that takes only ``tabular``, change the datatype in the dataset's
attributes.
    ]]></help>
    <expand macro="cite" doi="@COMPARE@"/>
</tool>
