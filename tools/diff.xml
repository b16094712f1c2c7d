<tool id="cpgkit_diff" name="Differential methylation" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the regions (DMRs), sites and genes that differ between groups</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">${"%s against %s" % ($subject("design.treatment"), $subject("design.control")) if $design.kind == "groups" else $subject("design.samples")}, $context</token>
    </macros>
    <expand macro="edam" operation="operation_3809">
        <edam_operation>operation_3207</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/diff.py' @JOB@
        #if $design.kind == "groups"
            $files("--control", "design.control")
            $files("--treatment", "design.treatment")
            $design.paired
        #else
            $files("--calls", "design.calls")
            --samples '$design.samples'
        #end if
        $files("--annotation", "annotation")
        --fdr $fdr
        --min-difference $min_difference
        #if "all_sites" in str($extra_outputs)
            --all-sites
        #end if
        $files("--exclude-positions", "leave_out.exclude_positions")
        --promoter-length $advanced.promoter_length
        --max-gap $advanced.max_gap
        --seed $advanced.seed
        @READING@
        --figure-format $figure_format
        && mv diff.$figure_format figure
    ]]></command>
    <expand macro="job" wrapper="diff.xml" datasets="design annotation genome leave_out" options="$each('--name', $names('design.control design.treatment design.calls')) + $one('--test', 'design.test') + $listed('--adjust', 'design.adjust') + $one('--control-level', 'design.control_level') + $listed('--exclude-sequences', 'leave_out.exclude_sequences') + $one('--feature', 'advanced.feature')"/>
    <inputs>
        <conditional name="design">
            <param name="kind" type="select" label="How are the samples grouped?">
                <option value="groups" selected="true">Into controls and treatments</option>
                <option value="sheet">By a sample sheet, for more groups or for covariates such as batch</option>
            </param>
            <when value="groups">
                <param argument="--control" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Controls" help="Choose each individual's methylation calls, as from Bismark or modkit, or a collection of them."/>
                <param argument="--treatment" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Treatments" help="Choose the same for the other group."/>
                <param argument="--paired" type="boolean" truevalue="--paired" falsevalue="" checked="false" label="The samples are pairs" help="Such as one individual before and after. The first control goes with the first treatment, and so on."/>
            </when>
            <when value="sheet">
                <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Methylation calls" help="Choose those of all samples, or a collection of them."/>
                <param argument="--samples" type="data" format="@TABLE_FORMATS@" label="Sample sheet" help="A table with a header, and a row for each sample. Its column 'sample' holds the datasets' names."/>
                <param argument="--test" type="text" optional="false" label="Column of groups" help="Its name or number.">
                    <expand macro="allowed_text"/>
                    <validator type="empty_field"/>
                </param>
                <expand macro="text" argument="--control-level" label="Control group" help="Leave it empty for one with a name like 'control', or else the first."/>
                <expand macro="text" argument="--adjust" label="Columns to adjust for" help="Such as batch, individual or age. Separate them with commas."/>
            </when>
        </conditional>
        <expand macro="naming" format="@CALLS_FORMATS@"/>
        <expand macro="annotation" optional="true" help="Genes as GFF3, GTF or BED12, or any regions as BED. Each gene or region is then also tested as a whole."/>
        <expand macro="context"/>
        <expand macro="fdr"/>
        <param argument="--min-difference" type="float" value="0" label="Smallest change in methylation" help="0.1 asks for a change of 10 percentage points or more.">
            <expand macro="is_a_change"/>
        </param>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="track" selected="true">The regions as BED, for a genome browser</option>
            <option value="all_sites">Every site's result</option>
        </param>
        <expand macro="figure_format"/>
        <section name="leave_out" title="What to leave out" expanded="false">
            <expand macro="text" argument="--exclude-sequences" label="Sequences to leave out" help="Spike-ins and organelles, such as lambda, chrM. Separate them with commas."/>
            <param argument="--exclude-positions" type="data" format="bed,vcf,vcf_bgzip,tabular,tabular.gz" multiple="true" optional="true" label="Positions to leave out" help="BED or VCF, such as known C/T variants."/>
        </section>
        <expand macro="reading"/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <expand macro="text" argument="--feature" label="Type of feature" help="To test these instead of genes: promoter, exon, intron, transposon, or a type from the annotation's third column."/>
            <param argument="--promoter-length" type="integer" min="1" max="1000000" value="1000" label="Promoter length" help="Bases upstream of a gene's start."/>
            <param argument="--max-gap" type="integer" min="1" max="1000000" value="500" label="Widest gap in a region, in bases" help="Between neighbouring sites."/>
            <expand macro="seed" help="For the relabellings of many samples, which measure the false discoveries."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="diff"/>
        <expand macro="further" name="all_sites" file="all_sites.tsv.gz" format="tabular.gz" label="Every site"/>
        <expand macro="output" name="track" file="regions.bed" format="bed" label="Regions for a genome browser">
            <filter>extra_outputs and "track" in extra_outputs</filter>
            <expand macro="built_in_dbkey"/>
        </expand>
        <expand macro="output" name="sample_table" file="samples.tsv" label="Samples"/>
        <expand macro="output" name="sites" file="sites.tsv" label="Sites that differ"/>
        <expand macro="output" name="genes" file="genes.tsv" label="Genes, ranked">
            <filter>annotation</filter>
        </expand>
        <expand macro="output" name="regions" file="regions.tsv" label="Regions that differ"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="figure" label="Figure of the differences"/>
    </outputs>
    <tests>
        <!-- The simulated heat raises the methylation of gene16 and gene34, among others. -->
        <test expect_num_outputs="9">
            <conditional name="design">
                <param name="control" value="diff_control1.cov.gz,diff_control2.cov.gz,diff_control3.cov.gz"/>
                <param name="treatment" value="diff_heat1.cov.gz,diff_heat2.cov.gz,diff_heat3.cov.gz"/>
                <param name="paired" value="true"/>
            </conditional>
            <repeat name="naming">
                <param name="dataset" value="diff_heat1.cov.gz"/>
                <param name="sample_name" value="first heat"/>
            </repeat>
            <param name="annotation" value="diff_genes.gff3"/>
            <param name="extra_outputs" value="track,all_sites"/>
            <section name="leave_out">
                <param name="exclude_sequences" value="lambda"/>
                <param name="exclude_positions" value="diff_exclude.bed"/>
            </section>
            <expand macro="has_row" name="regions" row="chr1\t4\d{4}\t4\d{4}\t.*\tgene16\t0\t.*"/>
            <expand macro="has_row" name="genes" row="gene34\t\d+\t0\.0\d+\t0\.[2-9]\d+\t0\.[2-9]\d+\t.*"/>
            <expand macro="has_row" name="track" ftype="bed" row="chr1\t4\d{4}\t4\d{4}\tgain_\d+\t\d+\t\."/>
            <expand macro="has_row" name="sample_table" row="first heat\ttreatment\t.*">
                <has_n_lines n="7"/>
            </expand>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="\d+ regions"/>
        </test>
        <!-- With heat as the control, that is a loss. -->
        <test expect_num_outputs="8">
            <conditional name="design">
                <param name="kind" value="sheet"/>
                <param name="calls" value="diff_control1.cov.gz,diff_control2.cov.gz,diff_control3.cov.gz,diff_heat1.cov.gz,diff_heat2.cov.gz,diff_heat3.cov.gz"/>
                <param name="samples" value="diff_samples.tsv"/>
                <param name="test" value="group"/>
                <param name="control_level" value="heat"/>
                <param name="adjust" value="batch"/>
            </conditional>
            <param name="annotation" value="diff_genes.gff3"/>
            <param name="fdr" value="0.1"/>
            <param name="min_difference" value="0.1"/>
            <param name="figure_format" value="pdf"/>
            <section name="advanced">
                <param name="feature" value="exon"/>
                <param name="promoter_length" value="500"/>
                <param name="max_gap" value="300"/>
                <param name="seed" value="7"/>
            </section>
            <expand macro="has_row" name="track" ftype="bed" row="chr1\t4\d{4}\t4\d{4}\tloss_\d+\t\d+\t\."/>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="design">
                <param name="control" value="diff_control1.cov.gz,diff_exclude.bed"/>
                <param name="treatment" value="diff_heat1.cov.gz"/>
            </conditional>
            <expand macro="refuses" opening="this is an annotation"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds what a treatment changed: the regions (DMRs), single cytosines and genes whose methylation differs between groups,
each at the false discovery rate that you choose. It needs no reference sample.

**Input**

A file of calls for each individual. With three or more in each group, much smaller changes are found than with two. One
against one shows only that those two samples differ, not that the treatment acted.

@CALLS_HELP@

For more than two groups, or to allow for batches, give a sample sheet such as this one::

    sample      group     batch
    leaf1.cov   control   May
    leaf2.cov   heat      May

**Reading the result**

Start with the **conclusion**, which you can quote. It also says if the whole genome has shifted, or if a sample looks
like an outlier or mislabelled. The **figure** shows how alike the samples are, the levels of the two groups, the changes
along the genome, and the best regions.

The tables of **regions**, **sites** and **genes** count positions from 1, and share these columns:

- ``control``, ``treatment``: each group's level, the share of its reads that are methylated.
- ``difference``: the treatment's level less the control's.
- ``q_value``: the lowest false discovery rate at which the row passes.

Regions and sites are listed only if they pass. A region also has its nearest ``gene``, and the ``parts`` that it
overlaps. Every gene is listed, the strongest first, with ``NA`` if none of its sites could be tested. For a GO analysis,
take the tested genes as the background.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="10.1111/j.2517-6161.1995.tb02031.x"/>
</tool>
