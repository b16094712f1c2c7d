<tool id="cpgkit_kde" name="KDEanalysis" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predict the type of DNA methylation from CpG o/e ratios</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        $link($ratios, "sample")
        python '$__tool_directory__/scripts/KDEanalysis.py'
        $linked($ratios, "sample")
        --names-file '$names'
        #if $resampling.bootstrap == "yes"
            --bootstrap
            --bootstrap-reps $resampling.bootstrap_reps
            --conf-level $resampling.conf_level
        #end if
        $classes
        $mode_counts
        #if str($advanced.column)
            --column=${quote(str($advanced.column))}
        #end if
        --cutoff $advanced.cutoff
        --frac-outl $advanced.frac_outl
        --min-dist $advanced.min_dist
        --mode-mass $advanced.mode_mass
        --band-width $advanced.band_width
        --seed $advanced.seed
        $advanced.no_warning_few_seqs
        --figure-format $figure_format
        --kde-file density
        --outlier-hist-file cleaning
        #if len($ratios) > 1 or $extra_outputs and "overview" in $extra_outputs
            --overview-file overview
        #end if
        @THREADS@
    ]]></command>
    <expand macro="names_file" datasets="$ratios"/>
    <inputs>
        <param name="ratios" type="data" format="@TABLE_FORMATS@" multiple="true" label="Ratios" help="One table from CpGoe for each species, or a collection of them. Samples take their datasets' names."/>
        <conditional name="resampling">
            <param argument="--bootstrap" type="select" label="Add confidence intervals?" help="A bootstrap shows how certain the peaks' number and positions are.">
                <option value="no" selected="true">No</option>
                <option value="yes">Yes</option>
            </param>
            <when value="no"/>
            <when value="yes">
                <param argument="--bootstrap-reps" type="integer" min="1" max="100000" value="1500" label="Number of resamples"/>
                <param argument="--conf-level" type="float" min="0.5" max="0.999" value="0.95" label="Confidence level"/>
            </when>
        </conditional>
        <param argument="--classes" type="boolean" truevalue="--classes" falsevalue="" checked="false" label="List each sequence's class" help="Low (methylated) or high (unmethylated), ready for a GO analysis."/>
        <param argument="--mode-counts" type="boolean" truevalue="--mode-counts" falsevalue="" checked="false" label="Also count the peaks by other methods" help="Silverman's test and Gaussian mixtures, with the two-component fit that reviewers often ask for."/>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="cleaning">Figure of the ratios before and after outliers are removed</option>
            <option value="overview">Overview figure, even for one dataset</option>
            <option value="cutoffs">Counts of zeros and outliers</option>
            <option value="statistics">Statistics of the peaks, skewness and spread</option>
            <option value="summary">A brief summary of the peaks</option>
            <option value="valleys">Valleys between the peaks</option>
        </param>
        <expand macro="figure_format" help="A PNG shows the first 12 samples one by one, and a PDF all. The overview always has them all."/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--column" type="text" optional="true" label="Column of ratios" help="A name or number. Needed only for a table from elsewhere with several columns of numbers.">
                <expand macro="verbatim"/>
            </param>
            <param argument="--cutoff" type="float" min="0" max="10" value="0.75" label="Cut-off" help="A peak below this ratio is read as methylated. Calibrate CpG o/e finds the best one for a species."/>
            <param argument="--frac-outl" type="float" min="0" max="1" value="0.01" label="Largest share of ratios to drop as outliers"/>
            <param argument="--min-dist" type="float" min="0" value="0.2" label="Smallest distance between peaks" help="Closer peaks count as one."/>
            <param argument="--mode-mass" type="float" min="0" max="1" value="0.01" label="Smallest share of sequences in a peak" help="A smaller peak joins its neighbour."/>
            <param argument="--band-width" type="float" min="0.1" max="10" value="1.06" label="Smoothing" help="The factor in Scott's bandwidth. Larger is smoother."/>
            <expand macro="seed" help="For the resamples."/>
            <param argument="--no-warning-few-seqs" type="boolean" truevalue="--no-warning-few-seqs" falsevalue="" checked="false" label="Do not warn of samples with few sequences"/>
        </section>
    </inputs>
    <!-- Galaxy lists the last output first, so the main results come last. -->
    <outputs>
        <expand macro="table" name="valleys" file="valleys.csv" label="valleys" columns="Name,Valley,Position,Density">
            <filter>extra_outputs and "valleys" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="summary" file="summary.csv" label="summary of peaks" columns="Name,Modes,Skewness,SD,Modes too close,Peak1,Peak2,Peak3,Peak4,Peak5,Peak6,Peak7,Peak8,Peak9,Problem">
            <filter>extra_outputs and "summary" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="statistics" file="modes_basic_stats.csv" label="statistics of peaks" columns="Name,Number of modes,Number of modes (5% excluded),Number of modes (10% excluded),Skewness,Mode skewness,Nonparametric skewness,Q50 skewness,Absolute Q50 mode skewness,Absolute Q80 mode skewness,Peak 1,Probability Mass 1,Peak 2,Probability Mass 2,Peak 3,Probability Mass 3,Peak 4,Probability Mass 4,Peak 5,Probability Mass 5,Peak 6,Probability Mass 6,Peak 7,Probability Mass 7,Peak 8,Probability Mass 8,Peak 9,Probability Mass 9,Peak 10,Probability Mass 10,Warning close modes,Number close modes,Modes (close modes excluded),SD,IQR 80,IQR 90,Total number of sequences,Problem">
            <filter>extra_outputs and "statistics" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="cutoffs" file="outliers_cutoff.csv" label="outliers removed" columns="Name,prop.zero,prop.out.2iqr,prop.out.3iqr,prop.out.4iqr,prop.out.5iqr,used,no.obs.raw,no.obs.nozero,no.obs.clean,no.obs.missing,Problem">
            <filter>extra_outputs and "cutoffs" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="mixtures" file="mixtures.tsv" label="Gaussian mixtures" columns="sample,components,variances,log_likelihood,AIC,BIC,ICL">
            <filter>mode_counts</filter>
        </expand>
        <expand macro="table" name="counts" file="mode_counts.tsv" label="number of modes by each method" columns="sample,Silverman,AIC,BIC,ICL,KDE,weight1,mean1,sd1,weight2,mean2,sd2,Problem">
            <filter>mode_counts</filter>
        </expand>
        <expand macro="table" name="sequence_classes" file="classes.tsv" label="class of each sequence" columns="sample,name,ratio,mode,class,in_density">
            <filter>classes</filter>
        </expand>
        <expand macro="table" name="stability" file="modes_bootstrap.csv" label="bootstrap" columns="Name,Number of modes (NM),% of samples with same NM,% of samples with more NM,% of samples with less NM,no. of samples with same NM,% BS samples excluded by prob. mass crit.,Warning CI,Problem">
            <filter>resampling["bootstrap"] == "yes"</filter>
        </expand>
        <expand macro="figure" name="cleaning" label="figure of outliers">
            <filter>extra_outputs and "cleaning" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="modes" file="modes.tsv" label="peaks (modes)" columns="sample,position,mass,ci_low,ci_high,class"/>
        <expand macro="table" name="methylation" file="methylation.tsv" label="methylation type" columns="sample,n,modes,call,paper_call,reason"/>
        <expand macro="figure" name="overview" label="overview figure">
            <filter>(extra_outputs and "overview" in extra_outputs) or (isinstance(ratios, list) and len(ratios) > 1)</filter>
        </expand>
        <expand macro="figure" name="density" label="figure"/>
    </outputs>
    <tests>
        <!-- The simulated genes' ratios centre on 0.45 and 1.05. -->
        <test expect_num_outputs="3">
            <param name="ratios" value="mosaic.tsv"/>
            <output name="methylation" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="mosaic\.tsv\t\d+\t2\tmosaic\tmosaic\t.+"/>
                </assert_contents>
            </output>
            <output name="modes" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_line_matching expression="mosaic\.tsv\t0\.4\d+\t\S+\tNA\tNA\tlow"/>
                    <has_line_matching expression="mosaic\.tsv\t1\.0\d+\t\S+\tNA\tNA\thigh"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="density"/>
        </test>
        <test expect_num_outputs="4">
            <param name="ratios" value="methylated.tsv,unmethylated.tsv,negative.tsv"/>
            <output name="methylation" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="methylated\.tsv\t\d+\t1\tmethylated\t.+"/>
                    <has_line_matching expression="unmethylated\.tsv\t\d+\t1\tunmethylated\t.+"/>
                    <has_line_matching expression="negative\.tsv\tNA\tNA\tfailed\t.*negative.*"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="overview"/>
        </test>
        <test expect_num_outputs="13">
            <param name="ratios" value="mosaic.tsv"/>
            <conditional name="resampling">
                <param name="bootstrap" value="yes"/>
                <param name="bootstrap_reps" value="200"/>
                <param name="conf_level" value="0.9"/>
            </conditional>
            <param name="classes" value="true"/>
            <param name="mode_counts" value="true"/>
            <param name="extra_outputs" value="cleaning,overview,cutoffs,statistics,summary,valleys"/>
            <param name="figure_format" value="pdf"/>
            <section name="advanced">
                <param name="column" value="CpG_oe"/>
                <param name="cutoff" value="0.7"/>
                <param name="frac_outl" value="0.02"/>
                <param name="min_dist" value="0.3"/>
                <param name="mode_mass" value="0.05"/>
                <param name="band_width" value="0.9"/>
                <param name="seed" value="7"/>
                <param name="no_warning_few_seqs" value="true"/>
            </section>
            <output name="modes">
                <assert_contents>
                    <has_line_matching expression="mosaic\.tsv\t0\.4\d+\t\S+\t0\.4\d+\t0\.4\d+\tlow"/>
                </assert_contents>
            </output>
            <output name="stability" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="mosaic\.tsv\t2\t100(\.0)?\t\S+\t\S+\t200\t.*"/>
                </assert_contents>
            </output>
            <output name="sequence_classes" ftype="tabular">
                <assert_contents>
                    <has_text text="&#9;low&#9;" min="300"/>
                    <has_text text="&#9;high&#9;" min="500"/>
                </assert_contents>
            </output>
            <output name="counts" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="mosaic\.tsv\t2\t\d+\t2\t2\t2\t.*"/>
                </assert_contents>
            </output>
            <output name="valleys" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="mosaic\.tsv\t1\t0\.[67]\d+\t\S+"/>
                </assert_contents>
            </output>
            <expand macro="is_pdf" name="density"/>
            <expand macro="is_pdf" name="cleaning"/>
            <expand macro="is_pdf" name="overview"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="ratios" value="negative.tsv"/>
            <expand macro="says" text="the value is negative">
                <has_text text="negative.tsv"/>
            </expand>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Predicts whether and how a species methylates its DNA, from the CpG o/e ratios of its genes. Methylated genes have lost
CpGs, and form a peak (a *mode*) at low ratios. Unmethylated genes form one near 1. KDEanalysis smooths the ratios'
histogram, finds its peaks, and makes a call.

**Input**

The result of **CpGoe**, for one species or hundreds. A list of numbers or a table from a spreadsheet works too. Rename a
dataset to change its name in the figures. Among several samples, one that cannot be used is listed as ``failed``, with
its reason, and the others finish.

**Reading the result**

The **methylation type** table gives each sample's ``call`` and the ``reason`` for it.

- ``mosaic``: some genes are depleted of CpG and others are not, as in many invertebrates.
- ``methylated``: every peak is clearly depleted, as in vertebrates.
- ``unmethylated``: no peak is depleted.
- ``inconclusive``: the peaks lie close to the cut-off, there are fewer than 500 ratios, or the call rests on a minor peak.

``paper_call`` applies the cut-off of 0.75 alone, as the paper does. It is unsafe for a peak close to 0.75.

The **figure** shows the ratios, their smoothed curve and a line at each peak: blue, dashed if the peak holds under 10%
of the sequences, and orange if it is too close to another to count on its own.

The **peaks** table gives each peak's ``position``, its share of the sequences (``mass``), its interval if you asked
for one, and its ``class``: ``low`` or ``high``.

**Limits**

CpG o/e reflects past methylation in the germline, not the state of a tissue today. It also depends on the set of genes,
so compare like with like. Confirm an important call by bisulfite sequencing.
    ]]></help>
    <expand macro="cite_notos"/>
</tool>
