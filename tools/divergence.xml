<tool id="cpgkit_divergence" name="Methylation divergence" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>of a sample from a reference, at each cytosine</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        $link($reference, "reference")
        ln -s '$sample' sample &&
        python '$__tool_directory__/scripts/divergence.py'
        --reference $linked($reference, "reference")
        --sample sample
        --context $context
        --pool $advanced.pool
        --min-coverage $advanced.min_coverage
        --min-methylated $advanced.min_methylated
        --percentile $advanced.percentile
        $advanced.plain_levels
        @READING@
        --output divergences.tsv
        @THREADS@
    ]]></command>
    <inputs>
        <param argument="--reference" type="data" format="@CALLS_FORMATS@" multiple="true" label="Reference's methylation calls" help="Untreated individuals that are not among your controls. Several files are pooled."/>
        <param argument="--sample" type="data" format="@CALLS_FORMATS@" label="Sample's methylation calls" help="A control or a treatment. To do them all at once, choose several datasets or a collection with the buttons on the left."/>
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
            <param argument="--percentile" type="float" min="0" max="1" value="0.9999" label="Highest coverage, as a quantile" help="Sites with more reads are often PCR artefacts, and are dropped. 1 keeps all."/>
            <param argument="--plain-levels" type="boolean" truevalue="--plain-levels" falsevalue="" checked="false" label="Use plain methylation levels" help="Methylated over all reads. The default, Bayesian levels, is steadier where reads are few."/>
        </section>
    </inputs>
    <outputs>
        <!-- gofReport names a sample after its dataset, so the output carries the input's name. -->
        <data name="divergences" format="tabular" from_work_dir="divergences.tsv" label="${sample.element_identifier} divergences">
            <actions>
                <action type="metadata" name="column_names" default="chrom,pos,strand,c1,t1,c2,t2,p1,p2,TV,bay.TV,hdiv,jdiv"/>
            </actions>
        </data>
    </outputs>
    <tests>
        <!-- At chr1:17, TV = 2/26 - 4/28. -->
        <test expect_num_outputs="1">
            <param name="reference" value="reference.cov"/>
            <param name="sample" value="control1.cov"/>
            <output name="divergences" ftype="tabular">
                <assert_contents>
                    <has_n_lines min="2000" max="2400"/>
                    <has_line_matching expression="chr1\t17\t\.\t4\t24\t2\t24\t\S+\t\S+\t-0\.06593\d+\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- A sample does not diverge from the median of two copies of itself. -->
        <test expect_num_outputs="1">
            <param name="reference" value="calls.modkit.bed.gz,calls.modkit.bed.gz" ftype="tabular.gz"/>
            <param name="sample" value="calls.modkit.bed.gz" ftype="tabular.gz"/>
            <section name="reading">
                <param name="modification" value="5hmC"/>
                <param name="merge_strands" value="true"/>
                <param name="format" value="bedmethyl"/>
            </section>
            <section name="advanced">
                <param name="pool" value="median"/>
                <param name="min_coverage" value="6"/>
                <param name="min_methylated" value="2"/>
                <param name="percentile" value="0.99"/>
                <param name="plain_levels" value="true"/>
            </section>
            <output name="divergences" ftype="tabular">
                <assert_contents>
                    <has_n_lines min="1000"/>
                    <has_line_matching expression="chr1\t22\t\.\t(\d+)\t(\d+)\t\1\t\2\t\S+\t\S+\t0\.0\t0\.0\t0\.0\t\S+"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="reference" value="reference.cov"/>
            <param name="sample" value="control1.cov"/>
            <param name="context" value="CHG"/>
            <expand macro="says" text="names no contexts"/>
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

A row for each site. The job's log counts the sites that each filter removed.

- ``chrom``, ``pos``, ``strand``: where it is, counted from 1.
- ``c1``, ``t1``: methylated and unmethylated reads in the reference. ``c2``, ``t2``: the same in the sample.
- ``p1``, ``p2``: the two methylation levels, from 0 to 1.
- ``TV``: the change in the share of methylated reads. It is positive where the sample is more methylated.
- ``bay.TV``: the same change, from ``p1`` to ``p2``.
- ``hdiv``: the Hellinger divergence, which grows with both the change and the number of reads. The next steps use it.
- ``jdiv``: the J divergence, an alternative.

A large divergence alone is not yet a finding: the next two steps tell signal from noise.
    ]]></help>
    <expand macro="cite_signal"/>
</tool>
