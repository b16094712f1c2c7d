<tool id="cpgkit_divergence" name="Methylation divergence" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of a sample from a reference, at each cytosine (Methyl-IT's method)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("sample") $context</token>
    </macros>
    <expand macro="edam" operation="operation_3204"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/divergence.py' @JOB@
        $files("--reference", "reference")
        --sample '$sample'
        --pool $advanced.pool
        --min-coverage $advanced.min_coverage
        --min-methylated $advanced.min_methylated
        --percentile $advanced.percentile
        $advanced.plain_levels
        @READING@
        --output divergences.tsv
        --notes divergence_notes.tsv
    ]]></command>
    <expand macro="job" wrapper="divergence.xml" datasets="reference sample genome" options="$each('--name', [$subject('sample')])"/>
    <inputs>
        <param argument="--reference" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Reference's methylation calls" help="Choose one or more untreated individuals that are not among your controls. They are pooled. If you have none to spare, use Differential methylation instead."/>
        <param argument="--sample" type="data" format="@CALLS_FORMATS@" label="Sample's methylation calls" help="A control or a treatment. To do them all at once, choose several datasets or a collection with the buttons on the left."/>
        <expand macro="sample_name"/>
        <expand macro="context"/>
        <expand macro="reading"/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--pool" type="select" label="How several references are pooled">
                <option value="sum" selected="true">Add up their reads</option>
                <option value="mean">Take the mean</option>
                <option value="median">Take the median</option>
            </param>
            <param argument="--min-coverage" type="integer" min="1" value="4" label="Fewest reads at a site" help="In both the reference and the sample."/>
            <param argument="--min-methylated" type="integer" min="0" value="4" label="Fewest methylated reads at a site" help="In at least one of the two."/>
            <param argument="--percentile" type="float" min="0" max="1" value="0.9999" label="Share of the sites to keep, by number of reads" help="The sites with the most reads are often PCR artefacts. 0.9999 drops the top 0.01%, and 1 keeps all."/>
            <param argument="--plain-levels" type="boolean" truevalue="--plain-levels" falsevalue="" checked="false" label="Use plain methylation levels" help="Methylated over all reads. The default, Bayesian levels, is steadier where reads are few."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="divergence"/>
        <data name="divergences" format="tabular" from_work_dir="divergences.tsv" label="@FUNCTIONS@@SUBJECT@ divergences"/>
    </outputs>
    <tests>
        <!-- At chr1:17, TV = 2/26 - 4/28. -->
        <test expect_num_outputs="2">
            <param name="reference" value="reference.cov"/>
            <param name="sample" value="control1.cov"/>
            <param name="sample_name" value="water 1"/>
            <expand macro="has_row" name="divergences" row="chr1\t17\t\.\t4\t24\t2\t24\t\S+\t\S+\t-0\.06593\d+\t.*\tCG">
                <has_n_lines min="2000" max="2400"/>
            </expand>
            <expand macro="answers" opening="water 1"/>
        </test>
        <!-- A plain level is 0 where no read is methylated. -->
        <test expect_num_outputs="2">
            <param name="reference" value="plant_wt1.CX_report.txt.gz,plant_wt2.CX_report.txt.gz"/>
            <param name="sample" value="plant_mutant.CX_report.txt.gz"/>
            <param name="context" value="CHG"/>
            <section name="advanced">
                <param name="pool" value="median"/>
                <param name="min_coverage" value="6"/>
                <param name="min_methylated" value="2"/>
                <param name="percentile" value="0.99"/>
                <param name="plain_levels" value="true"/>
            </section>
            <expand macro="has_row" name="divergences" row="chr1\t\d+\t[-+]\t0\t\d+\t\d+\t\d+\t0(\.0)?\t.*\tCHG"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="reference" value="reference.cov"/>
            <param name="sample" value="control1.tsv"/>
            <expand macro="refuses" opening="this is a divergence table"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures how far a sample's methylation is from a reference, at each cytosine that both cover. Run it on every control
and every treatment, against the same reference.

It is the first of three steps: **Methylation divergence**, then **gofReport**, then **Find DMPs**.

**Input**

@CALLS_HELP@

**Reading the result**

A row for each site. The **notes** count the sites that each filter removed.

- ``chrom``, ``pos``, ``strand``: where it is, counted from 1.
- ``c1``, ``t1``: methylated and unmethylated reads in the reference. ``c2``, ``t2``: the same in the sample.
- ``p1``, ``p2``: the two methylation levels, from 0 to 1.
- ``TV``: the change in the share of methylated reads. It is positive where the sample is more methylated.
- ``bay.TV``: the same change, from ``p1`` to ``p2``.
- ``hdiv``: the Hellinger divergence, which grows with both the change and the number of reads. The next steps use it.
- ``jdiv``: the J divergence, an alternative.

A large divergence alone is not yet a finding: the next two steps tell signal from noise.
    ]]></help>
    <expand macro="cite" doi="@SIGNAL@"/>
</tool>
