<tool id="cpgkit_calibrate" name="Calibrate CpG o/e" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>against measured methylation, and find the best cut-off</description>
    <macros>
        <import>macros.xml</import>
        <xml name="level_column" tokens="optional,help">
            <param argument="--level-column" type="text" optional="@OPTIONAL@" label="Column of methylation levels" help="Its name or number. Levels are fractions or percentages. @HELP@">
                <expand macro="verbatim"/>
                <yield/>
            </param>
        </xml>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        ln -s '$ratios' ratios &&
        #if $measured.kind == "calls"
            $link($measured.calls, "calls")
            ln -s '$measured.annotation' annotation &&
        #elif $measured.kind == "table"
            ln -s '$measured.levels' levels &&
        #end if

        python '$__tool_directory__/scripts/calibrate.py' ratios
        #if str($ratio_column)
            --ratio-column=${quote(str($ratio_column))}
        #end if
        #if $measured.kind == "calls"
            #set $reading = $measured.reading
            --calls $linked($measured.calls, "calls")
            --annotation annotation
            --context $measured.context
            --min-coverage $reading.min_coverage
            --min-sites $reading.min_sites
            @READING@
        #else
            #if $measured.kind == "table"
                --levels levels
            #end if
            #if str($measured.level_column)
                --level-column=${quote(str($measured.level_column))}
            #end if
        #end if
        --threshold $threshold
        --figure-format $figure_format
        @THREADS@
        && mv calibration.$figure_format figure
    ]]></command>
    <inputs>
        <param name="ratios" type="data" format="@TABLE_FORMATS@" label="Ratios" help="From CpGoe, or any table with a ratio for each gene."/>
        <param argument="--ratio-column" type="text" optional="true" label="Column of ratios" help="Its name or number. Leave it empty for a table from CpGoe.">
            <expand macro="verbatim"/>
        </param>
        <conditional name="measured">
            <param name="kind" type="select" label="Where is the measured methylation?">
                <option value="calls" selected="true">In methylation calls for each cytosine</option>
                <option value="table">In another table, with a level for each gene</option>
                <option value="same">In another column of the same table</option>
            </param>
            <when value="calls">
                <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" label="Methylation calls" help="For each cytosine, as from Bismark or modkit. The reads of several files, such as replicates, are added up."/>
                <expand macro="annotation" help="GFF3, GTF or BED, with the same gene or transcript ids as the ratios."/>
                <expand macro="context"/>
                <expand macro="reading">
                    <param argument="--min-coverage" type="integer" min="1" value="3" label="Fewest reads at a cytosine"/>
                    <param argument="--min-sites" type="integer" min="1" value="3" label="Fewest cytosines in a gene"/>
                </expand>
            </when>
            <when value="table">
                <param argument="--levels" type="data" format="@TABLE_FORMATS@" label="Methylation levels" help="Its first column of text must hold the same ids as the ratios."/>
                <expand macro="level_column" optional="true" help="Leave it empty if the table has one column of numbers."/>
            </when>
            <when value="same">
                <expand macro="level_column" optional="false" help="Name the column of ratios above, too.">
                    <validator type="empty_field"/>
                </expand>
            </when>
        </conditional>
        <param argument="--threshold" type="float" min="0" max="1" value="0.1" label="Level at which a gene counts as methylated" help="From 0 to 1: 0.1 means that at least 10% of its reads are methylated."/>
        <expand macro="figure_format"/>
    </inputs>
    <outputs>
        <data name="genes" format="tabular" from_work_dir="genes.tsv" label="${tool.name} on ${on_string}: genes"/>
        <expand macro="table" name="calibration" file="calibration.tsv" label="calibration" columns="n,spearman,auc,best_cutoff,sensitivity,specificity,ppv,npv,sensitivity_at_0.75,specificity_at_0.75,ppv_at_0.75,npv_at_0.75,threshold,n_methylated,n_unjoined,n_incomplete"/>
        <expand macro="figure" name="figure" label="figure"/>
    </outputs>
    <tests>
        <!-- Of the 600 simulated genes, those with low ratios are methylated. -->
        <test expect_num_outputs="3">
            <param name="ratios" value="gene_table.tsv"/>
            <param name="ratio_column" value="ratio"/>
            <conditional name="measured">
                <param name="kind" value="same"/>
                <param name="level_column" value="level"/>
            </conditional>
            <output name="calibration" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="600\t-0\.[6-9]\d+\t0\.9\d+\t0\.[67]\d+\t.*"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="figure"/>
        </test>
        <test expect_num_outputs="3">
            <param name="ratios" value="gene_ratios.tsv"/>
            <conditional name="measured">
                <param name="kind" value="table"/>
                <param name="levels" value="gene_levels.tsv"/>
            </conditional>
            <param name="figure_format" value="pdf"/>
            <output name="genes" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="601"/>
                    <has_line_matching expression="gene1\t0\.4\d+\t0\.\d+\ttrue"/>
                </assert_contents>
            </output>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <!-- This file's 5hmC is the opposite of its 5mC, so it rises with the ratio. -->
        <test expect_num_outputs="3">
            <param name="ratios" value="gene_ratios.tsv"/>
            <conditional name="measured">
                <param name="kind" value="calls"/>
                <param name="calls" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
                <param name="annotation" value="genome.gff3.gz"/>
                <section name="reading">
                    <param name="min_coverage" value="5"/>
                    <param name="min_sites" value="4"/>
                    <param name="modification" value="5hmC"/>
                    <param name="merge_strands" value="true"/>
                    <param name="format" value="bedmethyl"/>
                </section>
            </conditional>
            <param name="threshold" value="0.6"/>
            <output name="calibration" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="\d+\t0\.[4-9]\d*\t\S+\tNA\t.*"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="ratios" value="gene_ratios.tsv"/>
            <conditional name="measured">
                <param name="kind" value="calls"/>
                <param name="calls" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
                <param name="annotation" value="genome.gff3.gz"/>
                <param name="context" value="CHG"/>
            </conditional>
            <expand macro="says" text="names no contexts"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

KDEanalysis reads a CpG o/e ratio below 0.75 as methylated, which is a compromise across species. If you have bisulfite
or nanopore data for your species, this tool says how well its ratios predict methylation, and finds its own cut-off.

**Input**

Each gene's ratio, from **CpGoe**, and its measured methylation. From methylation calls, a gene's level is the share of
methylated reads within it, introns included. Genes whose ids do not match are left out and counted.

@CALLS_HELP@

**Reading the result**

The **calibration** table has one row:

- ``spearman``: the rank correlation of ratio and level. It is negative where the ratios reflect methylation.
- ``auc``: the area under the ROC curve. 0.5 is chance, and 1 a perfect prediction.
- ``best_cutoff``: the ratio that best separates methylated from unmethylated genes. Enter it as the cut-off in
  KDEanalysis' advanced settings. It is ``NA`` if low ratios do not mark methylated genes.
- ``sensitivity``, ``specificity``: the shares of methylated and of unmethylated genes that this cut-off gets right.
- ``ppv``, ``npv``: the shares of its "methylated" and of its "unmethylated" predictions that are right.

The columns that end in ``_at_0.75`` give the same for the usual cut-off. The best cut-off is judged on the genes that
chose it, which flatters small sets.

The **figure** shows the levels against the ratios, the ratios of both kinds of gene, and the ROC curve. The **genes**
table has each gene's ratio, level and class.
    ]]></help>
    <expand macro="cite_notos"/>
</tool>
