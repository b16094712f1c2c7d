<tool id="cpgkit_calibrate" name="Calibrate CpG o/e" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>against measured methylation, and find the best cut-off</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("ratios")</token>
    </macros>
    <expand macro="edam" operation="operation_3207">
        <edam_operation>operation_3465</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/calibrate.py' '$ratios' @JOB@
        #if $measured.kind == "calls"
            #set global $context = $measured.context
            #set global $genome = $measured.genome
            #set global $reading = $measured.reading
            $files("--calls", "measured.calls")
            --annotation '$measured.annotation'
            --min-coverage $reading.min_coverage
            --min-sites $reading.min_sites
            @READING@
        #end if
        $files("--levels", "measured.levels")
        $optional("--level-unit", "measured.level_unit")
        --threshold $threshold
        --figure-format $figure_format
        && mv calibration.$figure_format figure
    ]]></command>
    <expand macro="job" wrapper="calibrate.xml" datasets="ratios measured" options="$each('--name', [$subject('ratios')]) + $one('--ratio-column', 'ratio_column') + $one('--id-column', 'id_column') + $one('--level-column', 'measured.level_column') + $one('--levels-id-column', 'measured.levels_id_column')"/>
    <inputs>
        <param name="ratios" type="data" format="@TABLE_FORMATS@" label="Ratios" help="From CpGoe, or any table with a ratio for each gene."/>
        <expand macro="text" argument="--ratio-column" label="Column of ratios" help="Its name or number. Leave it empty for a table from CpGoe."/>
        <expand macro="text" argument="--id-column" label="Column of gene ids" help="Leave it empty for the one that matches the measured genes."/>
        <conditional name="measured">
            <param name="kind" type="select" label="Where is the measured methylation?">
                <option value="calls" selected="true">In methylation calls for each cytosine</option>
                <option value="table">In another table, with a level for each gene</option>
                <option value="same">In another column of the same table</option>
            </param>
            <when value="calls">
                <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Methylation calls" help="Choose one or more files, as from Bismark or modkit. The reads of replicates are added up."/>
                <expand macro="annotation" help="GFF3, GTF or BED, with the same gene or transcript ids as the ratios."/>
                <expand macro="context"/>
                <expand macro="reading">
                    <expand macro="min_coverage"/>
                    <param argument="--min-sites" type="integer" min="1" value="3" label="Fewest cytosines in a gene"/>
                </expand>
            </when>
            <when value="table">
                <param argument="--levels" type="data" format="@TABLE_FORMATS@" label="Methylation levels" help="The table of genes from Methylation levels, or any with the same ids as the ratios."/>
                <expand macro="text" argument="--level-column" label="Column of methylation levels" help="Its name or number. Leave it empty if the table has one column of numbers."/>
                <expand macro="text" argument="--levels-id-column" label="Column of gene ids among the levels" help="Leave it empty for the one that matches the ratios."/>
                <expand macro="level_unit"/>
            </when>
            <when value="same">
                <param argument="--level-column" type="text" optional="false" label="Column of methylation levels" help="Its name or number. Name the column of ratios above, too.">
                    <expand macro="allowed_text"/>
                    <validator type="empty_field"/>
                </param>
                <expand macro="level_unit"/>
            </when>
        </conditional>
        <param argument="--threshold" type="float" min="0" max="1" value="0.1" label="Level at which a gene counts as methylated" help="From 0 to 1: 0.1 means that at least 10% of its reads are methylated."/>
        <expand macro="sample_name"/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <expand macro="notes" command="calibrate"/>
        <expand macro="output" name="genes" file="genes.tsv" label="Ratio and level of each gene"/>
        <expand macro="output" name="calibration" file="calibration.tsv" label="Calibration"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="figure" label="Figure of the calibration"/>
    </outputs>
    <tests>
        <!-- Of the 600 simulated genes, those with low ratios are methylated. -->
        <test expect_num_outputs="5">
            <param name="ratios" value="gene_table.tsv"/>
            <param name="ratio_column" value="ratio"/>
            <param name="id_column" value="gene"/>
            <conditional name="measured">
                <param name="kind" value="same"/>
                <param name="level_column" value="level"/>
                <param name="level_unit" value="fraction"/>
            </conditional>
            <param name="sample_name" value="coral"/>
            <expand macro="has_row" name="calibration" row="600\t-0\.[6-9]\d+\t0\.9\d+\t0\.[67]\d+\t.*"/>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="coral: genes below 0\.[67]"/>
        </test>
        <test expect_num_outputs="5">
            <param name="ratios" value="gene_ratios.tsv"/>
            <conditional name="measured">
                <param name="kind" value="table"/>
                <param name="levels" value="gene_levels.tsv"/>
                <param name="levels_id_column" value="gene"/>
            </conditional>
            <param name="figure_format" value="pdf"/>
            <expand macro="has_row" name="genes" row="gene1\t0\.4\d+\t0\.\d+\ttrue.*">
                <has_n_lines n="601"/>
            </expand>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <!-- This file's 5hmC is the opposite of its 5mC, so it rises with the ratio. -->
        <test expect_num_outputs="5">
            <param name="ratios" value="gene_ratios.tsv"/>
            <conditional name="measured">
                <param name="kind" value="calls"/>
                <param name="calls" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
                <param name="annotation" value="genome.gff3.gz"/>
                <conditional name="genome">
                    <param name="origin" value="cached"/>
                    <param name="build" value="simulated"/>
                </conditional>
                <section name="reading">
                    <param name="min_coverage" value="5"/>
                    <param name="min_sites" value="4"/>
                    <param name="modification" value="5hmC"/>
                </section>
            </conditional>
            <param name="threshold" value="0.6"/>
            <expand macro="has_row" name="calibration" row="\d+\t0\.[4-9]\d*\t\S+\tNA\t.*"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="ratios" value="control1.cov"/>
            <conditional name="measured">
                <param name="kind" value="table"/>
                <param name="levels" value="gene_levels.tsv"/>
            </conditional>
            <expand macro="refuses" opening="this is a file of methylation calls"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

KDEanalysis classes each gene as methylated or not by its CpG o/e ratio. If you have bisulfite or nanopore data for your
species, this tool says how well the ratios predict methylation, and finds the best cut-off.

**Input**

Each gene's ratio, from **CpGoe**, and its measured methylation. From methylation calls, a gene's level is the share of
methylated reads within it, introns included. Genes whose ids do not match are left out and counted.

@CALLS_HELP@

**Reading the result**

The **calibration** table has one row:

- ``spearman``: the rank correlation of ratio and level. It is negative where the ratios reflect methylation.
- ``auc``: the area under the ROC curve. 0.5 is chance, and 1 a perfect prediction.
- ``best_cutoff``: the ratio that best separates methylated from unmethylated genes. Enter it in KDEanalysis,
  as the cut-off for the genes' classes. It is ``NA`` if low ratios do not mark methylated genes.
- ``sensitivity``, ``specificity``: the shares of methylated and of unmethylated genes that this cut-off gets right.
- ``ppv``, ``npv``: the shares of its "methylated" and of its "unmethylated" predictions that are right.

The columns that end in ``_at_0.75`` give the same for the usual cut-off. The best cut-off is judged on the genes that
chose it, which flatters small sets.

The **figure** shows the levels against the ratios, the ratios of both kinds of gene, and the ROC curve. The **genes**
table has each gene's ratio, level and class.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@NOTOS@"/>
</tool>
