<tool id="cpgkit_dmp" name="Find DMPs" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>each individual's differentially methylated positions (Methyl-IT's method)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("@SAMPLES@")</token>
        <token name="@SAMPLES@">design.control design.treatment design.samples</token>
    </macros>
    <expand macro="edam" operation="operation_3206"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/dmp.py'
        $files("", "design.samples")
        @JOB@
        $files("--control", "design.control")
        $files("--treatment", "design.treatment")
        --models '$models'
        $files("--annotation", "annotation")
        --rule $rule
        --fdr $fdr
        $optional("--tv-cut", "tv_cut")
        --significance $advanced.significance
        --model $advanced.model
        --figure-format $figure_format
        && mv dmps.$figure_format figure
        #if $rule == "cut-point" and $design.kind == "groups"
            && mv roc.$figure_format roc
        #end if
    ]]></command>
    <expand macro="job" wrapper="dmp.xml" datasets="@SAMPLES@ models annotation" options="$each('--name', $names('@SAMPLES@')) + $one('--column', 'advanced.column')"/>
    <inputs>
        <conditional name="design">
            <param name="kind" type="select" label="Which samples do you have?">
                <option value="groups" selected="true">Controls and treatments</option>
                <option value="samples">Samples without controls</option>
            </param>
            <when value="groups">
                <param argument="--control" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" min="1" label="Controls' divergences" help="Choose one or more tables from Methylation divergence, or a collection of them."/>
                <param argument="--treatment" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" min="1" label="Treatments' divergences" help="Choose one or more, made against the same reference."/>
                <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" label="Other samples' divergences" help="Any that belong to neither group."/>
            </when>
            <when value="samples">
                <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" min="1" label="Divergences" help="Choose one or more tables from Methylation divergence, or a collection of them."/>
            </when>
        </conditional>
        <expand macro="naming" format="@TABLE_FORMATS@"/>
        <param argument="--models" type="data" format="@TABLE_FORMATS@" label="Models" help="The 'models' table from gofReport, run on the same datasets."/>
        <expand macro="annotation" optional="true" help="GFF3, GTF or BED, to count the DMPs in each gene."/>
        <param argument="--rule" type="select" label="Rule for DMPs" help="Methyl-IT's published rule puts no limit on false discoveries.">
            <option value="fdr" selected="true">The false discovery rate</option>
            <option value="cut-point">Methyl-IT's cut-point</option>
        </param>
        <expand macro="fdr"/>
        <param argument="--tv-cut" type="float" optional="true" label="Smallest change in methylation" help="0.3 asks for a change of over 30 percentage points. Leave it empty for any.">
            <expand macro="is_a_change"/>
        </param>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="track" selected="true">The DMPs as BED, for a genome browser</option>
            <option value="potential">Potential DMPs, which include noise</option>
        </param>
        <expand macro="figure_format"/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--significance" type="float" value="0.05" label="Significance of a potential DMP" help="A potential DMP is less likely than this under its sample's noise model.">
                <expand macro="is_a_share"/>
            </param>
            <param argument="--model" type="select" label="Noise model">
                <option value="best" selected="true">Each sample's best</option>
                <option value="alternative">Each sample's alternative, where AIC and cross-validation disagree</option>
                <option value="Weibull2P">Weibull (w2p)</option>
                <option value="Weibull3P">Weibull with a shift (w3p)</option>
                <option value="Gamma2P">Gamma (g2p)</option>
                <option value="Gamma3P">Gamma with a shift (g3p)</option>
                <option value="GGamma3P">Generalised gamma (gg3p)</option>
                <option value="GGamma4P">Generalised gamma with a shift (gg4p)</option>
            </param>
            <expand macro="text" argument="--column" label="Column of divergences" help="Needed only if the models were fitted to bare lists of numbers."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="dmp"/>
        <expand macro="further" name="potential" file="potential_dmps.tsv" label="Potential DMPs"/>
        <expand macro="further" name="track" file="dmps.bed" format="bed" label="DMPs for a genome browser"/>
        <expand macro="output" name="dmps" file="dmps.tsv" label="DMPs"/>
        <expand macro="output" name="genes" file="genes.tsv" label="DMPs in each gene">
            <filter>annotation</filter>
        </expand>
        <expand macro="output" name="cutpoint" file="cutpoint.tsv" label="Cut-point">
            <filter>rule == "cut-point" and design["kind"] == "groups"</filter>
        </expand>
        <expand macro="figure" name="roc" label="Figure of the cut-point">
            <filter>rule == "cut-point" and design["kind"] == "groups"</filter>
        </expand>
        <expand macro="output" name="summary" file="summary.tsv" label="Numbers of DMPs"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="figure" label="Figure of the DMPs"/>
    </outputs>
    <tests>
        <test expect_num_outputs="8">
            <conditional name="design">
                <param name="control" value="control1.tsv,control2.tsv"/>
                <param name="treatment" value="treatment1.tsv"/>
                <param name="samples" value="treatment2.tsv"/>
            </conditional>
            <repeat name="naming">
                <param name="dataset" value="control2.tsv"/>
                <param name="sample_name" value="control2"/>
            </repeat>
            <param name="models" value="models.tsv"/>
            <param name="annotation" value="experiment_genes.gff3"/>
            <param name="fdr" value="0.04"/>
            <param name="extra_outputs" value="track,potential"/>
            <expand macro="has_row" name="summary" row="control2\tcontrol\t[0-2]\t.*">
                <has_line_matching expression="treatment1\.tsv\ttreatment\t[4-9]\d\t.*"/>
                <has_line_matching expression="treatment2\.tsv\tsample\t[4-9]\d\t.*"/>
            </expand>
            <expand macro="has_row" name="track" ftype="bed" row="chr1\t\d+\t\d+\ttreatment1\.tsv:hypo\t\d+\t\."/>
            <expand macro="has_row" name="genes" row="gene1\t.*"/>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="DMPs"/>
        </test>
        <test expect_num_outputs="7">
            <conditional name="design">
                <param name="control" value="control1.tsv"/>
                <param name="treatment" value="treatment1.tsv"/>
            </conditional>
            <param name="models" value="models.tsv"/>
            <param name="rule" value="cut-point"/>
            <param name="tv_cut" value="0.3"/>
            <param name="extra_outputs" value_json="[]"/>
            <param name="figure_format" value="pdf"/>
            <section name="advanced">
                <param name="significance" value="0.01"/>
                <param name="model" value="Gamma2P"/>
                <param name="column" value="hdiv"/>
            </section>
            <expand macro="has_row" name="cutpoint" row="hdiv\t\d+\.\d+\t.*"/>
            <expand macro="has_row" name="dmps" row="treatment1\.tsv\t.*">
                <has_line_matching expression="(\S+\t){9}-?0\.[012]\d*\t.*" negate="true"/>
            </expand>
            <expand macro="is_pdf" name="roc"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="design">
                <param name="kind" value="samples"/>
                <param name="samples" value="control1.tsv"/>
            </conditional>
            <param name="models" value="control2.tsv"/>
            <expand macro="refuses" opening="this is a divergence table"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds each individual's differentially methylated positions (DMPs): the cytosines at which it differs from the reference
by more than chance and the variation between individuals explain. To learn what a treatment changed in a group, use
**Differential methylation**, which finds much smaller changes.

It is the last of three steps: **Methylation divergence**, then **gofReport**, then **Find DMPs**.

**Input**

Each sample's divergence table, all against the same reference, and the *models* table that gofReport made from them.
The controls show how much individuals vary. Without them, a DMP shows only that a sample differs from the reference.

**Reading the result**

The **conclusion** and the **figure** count each sample's DMPs. The controls should have next to none.

The **DMPs** table has a row for each site and sample:

- ``c1``, ``t1``: methylated and unmethylated reads in the reference. ``c2``, ``t2``: the same in the sample.
- ``TV``: the change in methylation, from -1 to 1.
- ``direction``: ``hyper`` if the sample is more methylated than the reference, else ``hypo``.
- ``q_value``: the lowest false discovery rate at which the site passes.

*Potential DMPs* are the sites with the largest divergences, about 5% in any sample. They are not findings. Methyl-IT's
rule keeps those above the *cut-point* that best tells treatments from controls, and finds some even where nothing changed.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@SIGNAL@"/>
</tool>
