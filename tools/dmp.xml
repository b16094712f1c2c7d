<tool id="cpgkit_dmp" name="Find DMPs" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>differentially methylated positions, under each sample's noise model</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SITE_COLUMNS@">sample,group,chrom,pos,strand,c1,t1,c2,t2,TV,divergence,wprob,direction</token>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        ln -s '$models' models &&
        $link($design.samples, "sample")
        #if $design.kind == "groups"
            $link($design.control, "control")
            $link($design.treatment, "treatment")
        #end if
        #if $annotation
            ln -s '$annotation' annotation &&
        #end if

        python '$__tool_directory__/scripts/dmp.py'
        $linked($design.samples, "sample")
        #if $design.kind == "groups"
            --control $linked($design.control, "control")
            --treatment $linked($design.treatment, "treatment")
        #end if
        --names-file '$names'
        --models models
        #if $annotation
            --annotation annotation
        #end if
        #if str($tv_cut)
            --tv-cut $tv_cut
        #end if
        --significance $advanced.significance
        --model $advanced.model
        #if str($advanced.column)
            --column=${quote(str($advanced.column))}
        #end if
        --figure-format $figure_format
        @THREADS@
        #if $design.kind == "groups"
            && mv roc.$figure_format figure
        #end if
    ]]></command>
    <expand macro="names_file" datasets="(list($design.control) + list($design.treatment) if $design.kind == 'groups' else []) + list($design.samples)"/>
    <inputs>
        <conditional name="design">
            <param name="kind" type="select" label="Which samples do you have?">
                <option value="groups" selected="true">Controls and treatments</option>
                <option value="samples">Samples without controls</option>
            </param>
            <when value="groups">
                <param argument="--control" type="data" format="@TABLE_FORMATS@" multiple="true" label="Controls' divergences" help="Tables from Methylation divergence, or a collection of them."/>
                <param argument="--treatment" type="data" format="@TABLE_FORMATS@" multiple="true" label="Treatments' divergences" help="Galaxy fills in your latest table for both groups, so check both."/>
                <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" label="Other samples' divergences" help="These are called at the cut-point, but do not shape it."/>
            </when>
            <when value="samples">
                <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" label="Divergences" help="Without controls, noise alone gives DMPs at about 5% of the sites. Set a smallest change below."/>
            </when>
        </conditional>
        <param argument="--models" type="data" format="@TABLE_FORMATS@" label="Models" help="The 'models' table from gofReport, run on the same datasets under the same names."/>
        <expand macro="annotation" optional="true" label="Genes" help="GFF3, GTF or BED, to count the DMPs in each gene."/>
        <param argument="--tv-cut" type="float" min="0" optional="true" label="Smallest change in methylation" help="From 0 to 1: for example, 0.3 asks for a change of over 30 percentage points. Leave it empty for any."/>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="track" selected="true">The DMPs as BED, for a genome browser</option>
            <option value="potential">Potential DMPs, before the cut-point</option>
        </param>
        <expand macro="figure_format"/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--significance" type="float" min="0" max="1" value="0.05" label="Significance" help="A potential DMP is less likely than this under its sample's noise model."/>
            <param argument="--model" type="select" label="Noise model">
                <option value="best" selected="true">Each sample's best</option>
                <option value="alternative">Each sample's choice by the other criterion</option>
                <option value="Weibull2P">Weibull (w2p)</option>
                <option value="Weibull3P">Weibull with a shift (w3p)</option>
                <option value="Gamma2P">Gamma (g2p)</option>
                <option value="Gamma3P">Gamma with a shift (g3p)</option>
                <option value="GGamma3P">Generalised gamma (gg3p)</option>
                <option value="GGamma4P">Generalised gamma with a shift (gg4p)</option>
            </param>
            <param argument="--column" type="text" optional="true" label="Column of divergences" help="Needed only if the models were fitted to bare lists of numbers.">
                <expand macro="verbatim"/>
            </param>
        </section>
    </inputs>
    <outputs>
        <expand macro="table" name="potential" file="potential_dmps.tsv" label="potential DMPs" columns="@SITE_COLUMNS@">
            <filter>extra_outputs and "potential" in extra_outputs</filter>
        </expand>
        <data name="track" format="bed" from_work_dir="dmps.bed" label="${tool.name} on ${on_string}: DMPs for a genome browser">
            <filter>extra_outputs and "track" in extra_outputs</filter>
        </data>
        <expand macro="table" name="dmps" file="dmps.tsv" label="DMPs" columns="@SITE_COLUMNS@"/>
        <expand macro="table" name="genes" file="genes.tsv" label="DMPs in each gene" columns="gene,chrom,start,end,strand,sample,hyper,hypo">
            <filter>annotation</filter>
        </expand>
        <expand macro="table" name="cutpoint" file="cutpoint.tsv" label="cut-point" columns="divergence,cutpoint,sensitivity,specificity,youden,auc,control_potential_dmps,treatment_potential_dmps">
            <filter>design["kind"] == "groups"</filter>
        </expand>
        <expand macro="table" name="summary" file="summary.tsv" label="summary" columns="sample,group,model,critical_value,sites,potential_dmps,dmps,hyper,hypo"/>
        <expand macro="figure" name="figure" label="figure">
            <filter>design["kind"] == "groups"</filter>
        </expand>
    </outputs>
    <tests>
        <test expect_num_outputs="7">
            <conditional name="design">
                <param name="control" value="control1.tsv,control2.tsv"/>
                <param name="treatment" value="treatment1.tsv"/>
                <param name="samples" value="treatment2.tsv"/>
            </conditional>
            <param name="models" value="models_by_file_name.tsv"/>
            <param name="annotation" value="experiment_genes.gff3"/>
            <param name="extra_outputs" value="track,potential"/>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="control[12]\.tsv\tcontrol\t(\S+\t){4}[12]?\d\t\d+\t\d+" n="2"/>
                    <has_line_matching expression="treatment1\.tsv\ttreatment\t(\S+\t){4}[6-9]\d\t\d+\t\d+"/>
                    <has_line_matching expression="treatment2\.tsv\tsample\t(\S+\t){4}[6-9]\d\t\d+\t\d+"/>
                </assert_contents>
            </output>
            <output name="cutpoint" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="hdiv\t[3-6]\.\d+\t.*"/>
                </assert_contents>
            </output>
            <output name="track" ftype="bed">
                <assert_contents>
                    <has_n_columns n="6"/>
                    <has_text text="treatment1.tsv:hypo"/>
                </assert_contents>
            </output>
            <output name="genes" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="gene1\tchr1\t1018\t1963\t\+\t\S+\t\d+\t\d+" n="4"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="figure"/>
        </test>
        <test expect_num_outputs="3">
            <conditional name="design">
                <param name="kind" value="samples"/>
                <param name="samples" value="treatment1.tsv"/>
            </conditional>
            <param name="models" value="models_by_file_name.tsv"/>
            <param name="tv_cut" value="0.3"/>
            <param name="figure_format" value="pdf"/>
            <section name="advanced">
                <param name="significance" value="0.01"/>
                <param name="model" value="Gamma2P"/>
                <param name="column" value="hdiv"/>
            </section>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="treatment1\.tsv\tsample\tGamma2P\t.*"/>
                </assert_contents>
            </output>
            <output name="dmps" ftype="tabular">
                <assert_contents>
                    <has_n_lines min="20"/>
                    <has_line_matching expression="(\S+\t){9}-?0\.[012]\d*\t.*" negate="true"/>
                </assert_contents>
            </output>
        </test>
        <!-- The models know control1, not control1.tsv. -->
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="design">
                <param name="kind" value="samples"/>
                <param name="samples" value="control1.tsv"/>
            </conditional>
            <param name="models" value="models.tsv"/>
            <expand macro="says" text="control1.tsv"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Finds the cytosines whose methylation differs from the reference by more than noise explains.

1. A site whose divergence is unlikely under its own sample's noise model is a *potential DMP*. Noise alone makes about
   5% of the sites potential DMPs.
2. The *cut-point* is the divergence that best tells the treatments' potential DMPs from the controls'.
3. The potential DMPs above it are the DMPs.

It is the last of three steps: **Methylation divergence**, then **gofReport**, then **Find DMPs**.

**Input**

Each sample's divergence table, all against the same reference, and the *models* table that gofReport made from them.
Samples are matched by name, so do not rename them between the two steps. A sample without a model is an error.

**Reading the result**

Start with the **figure** and the **cut-point** table. The area under the ROC curve (``auc``) says how well the groups
can be told apart. Near 0.5 they do not differ, and the DMPs are probably noise.

The **summary** counts each sample's DMPs. The controls' counts show how many to expect without any treatment.

The **DMPs** table has a row for each site and sample:

- ``c1``, ``t1``: methylated and unmethylated reads in the reference.
- ``c2``, ``t2``: the same in the sample.
- ``TV``: the change in methylation, from -1 to 1.
- ``wprob``: the chance of so large a divergence from noise.
- ``direction``: ``hyper`` if the sample is more methylated than the reference, else ``hypo``.

With an annotation, a further table counts hyper- and hypomethylated DMPs for each gene and sample.
    ]]></help>
    <expand macro="cite_signal"/>
</tool>
