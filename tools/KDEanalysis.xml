<tool id="cpgkit_kde" name="KDEanalysis" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predict a species' type of DNA methylation from its genes (Notos)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("ratios")</token>
    </macros>
    <expand macro="edam" operation="operation_3207">
        <edam_operation>operation_2990</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/KDEanalysis.py'
        $files("", "ratios")
        @JOB@
        #if $resampling.bootstrap == "yes"
            --bootstrap
            --bootstrap-reps $resampling.bootstrap_reps
            --conf-level $resampling.conf_level
        #end if
        $classes
        $mode_counts
        $optional("--cutoff", "gene_cutoff")
        --mode-cutoff $advanced.cutoff
        $advanced.keep_copies
        --frac-outl $advanced.frac_outl
        --min-dist $advanced.min_dist
        --mode-mass $advanced.mode_mass
        --band-width $advanced.band_width
        --seed $advanced.seed
        $advanced.no_warning_few_seqs
        --figure-format $figure_format
        --kde-file density
        --outlier-hist-file cleaning
        #if len($ratios) > 1 or "overview" in str($extra_outputs)
            --overview-file overview
        #end if
    ]]></command>
    <expand macro="job" wrapper="KDEanalysis.xml" datasets="ratios" options="$each('--name', $names('ratios')) + $one('--column', 'advanced.column') + $one('--column', 'column') + $one('--id-column', 'advanced.id_column')"/>
    <inputs>
        <param name="ratios" type="data" format="fasta,fasta.gz,@TABLE_FORMATS@" multiple="true" optional="true" min="1" label="Sequences or ratios" help="Choose one dataset for each species, or a collection: a FASTA file of transcripts or coding sequences, or a table from CpGoe."/>
        <expand macro="naming" format="fasta,fasta.gz,@TABLE_FORMATS@"/>
        <expand macro="text" argument="--column" label="Column of ratios" help="Its name or number, for a table from elsewhere with several columns of numbers."/>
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
        <param argument="--classes" type="boolean" truevalue="--classes" falsevalue="" checked="false" label="List each gene's class" help="Low (methylated) or high (unmethylated), with its probability, ready for a GO analysis."/>
        <param name="gene_cutoff" argument="--cutoff" type="float" min="0" max="10" optional="true" label="Cut-off for the genes' classes" help="The best cut-off from Calibrate CpG o/e. Leave it empty for one that is estimated from the ratios."/>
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
            <!-- Where workflows saved with 0.1.0 have the column of ratios. -->
            <param name="column" type="hidden" optional="true"/>
            <expand macro="text" argument="--id-column" label="Column of gene ids" help="Leave it empty for the one whose entries all differ."/>
            <param argument="--keep-copies" type="boolean" truevalue="--keep-copies" falsevalue="" checked="false" label="Count near-identical sequences separately" help="By default they count once, because copies make false peaks."/>
            <param name="cutoff" argument="--mode-cutoff" type="float" min="0" max="10" value="0.75" label="Cut-off for the peaks" help="A peak below this ratio is read as depleted."/>
            <param argument="--frac-outl" type="float" min="0" max="1" value="0.01" label="Largest share of ratios to drop as outliers"/>
            <param argument="--min-dist" type="float" min="0" value="0.2" label="Smallest distance between peaks" help="Closer peaks count as one."/>
            <param argument="--mode-mass" type="float" min="0" max="1" value="0.01" label="Smallest share of sequences in a peak" help="A smaller peak joins its neighbour."/>
            <param argument="--band-width" type="float" min="0.1" max="10" value="1.06" label="Smoothing" help="The factor in Scott's bandwidth. Larger is smoother."/>
            <expand macro="seed" help="For the resamples."/>
            <param argument="--no-warning-few-seqs" type="boolean" truevalue="--no-warning-few-seqs" falsevalue="" checked="false" label="Do not warn of samples with few sequences"/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="kde"/>
        <expand macro="further" name="valleys" file="valleys.csv" label="Valleys"/>
        <expand macro="further" name="summary" file="summary.csv" label="Summary of peaks"/>
        <expand macro="further" name="statistics" file="modes_basic_stats.csv" label="Statistics of peaks"/>
        <expand macro="further" name="cutoffs" file="outliers_cutoff.csv" label="Outliers removed"/>
        <expand macro="output" name="mixtures" file="mixtures.tsv" label="Gaussian mixtures">
            <filter>mode_counts</filter>
        </expand>
        <expand macro="output" name="counts" file="mode_counts.tsv" label="Number of peaks by each method">
            <filter>mode_counts</filter>
        </expand>
        <expand macro="output" name="sequence_classes" file="classes.tsv" label="Class of each gene">
            <filter>classes</filter>
        </expand>
        <expand macro="output" name="stability" file="modes_bootstrap.csv" label="Bootstrap">
            <filter>resampling["bootstrap"] == "yes"</filter>
        </expand>
        <expand macro="figure" name="cleaning" label="Figure of outliers">
            <filter>extra_outputs and "cleaning" in extra_outputs</filter>
        </expand>
        <expand macro="output" name="modes" file="modes.tsv" label="Peaks (modes)"/>
        <expand macro="output" name="methylation" file="methylation.tsv" label="Methylation type"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="overview" label="Overview figure">
            <filter>(extra_outputs and "overview" in extra_outputs) or (isinstance(ratios, list) and len(ratios) > 1)</filter>
        </expand>
        <expand macro="figure" name="density" label="Figure of the methylation type"/>
    </outputs>
    <tests>
        <!-- The simulated genes' ratios centre on 0.45 and 1.05. -->
        <test expect_num_outputs="6">
            <param name="ratios" value="mosaic.fa.gz,unmethylated.tsv,negative.tsv"/>
            <repeat name="naming">
                <param name="dataset" value="mosaic.fa.gz"/>
                <param name="sample_name" value="bee"/>
            </repeat>
            <expand macro="has_row" name="methylation" row="bee\t\d+\t2\tmosaic\tmosaic\t.+\tcodons\t.+">
                <has_line_matching expression="unmethylated\.tsv\t\d+\t1\tunmethylated\t.+"/>
                <has_line_matching expression="negative\.tsv\tNA\tNA\tfailed\t.*negative.*"/>
            </expand>
            <expand macro="has_row" name="modes" row="bee\t0\.4\d+\t\S+\tNA\tNA\tlow">
                <has_line_matching expression="bee\t1\.0\d+\t\S+\tNA\tNA\thigh"/>
            </expand>
            <expand macro="has_row" name="conclusion" ftype="txt" row="Warning: .*negative\.tsv.*"/>
            <expand macro="is_png" name="density"/>
            <expand macro="is_png" name="overview"/>
            <expand macro="answers" opening="bee: mosaic"/>
        </test>
        <test expect_num_outputs="15">
            <param name="ratios" value="gene_table.tsv"/>
            <param name="column" value="ratio"/>
            <conditional name="resampling">
                <param name="bootstrap" value="yes"/>
                <param name="bootstrap_reps" value="200"/>
                <param name="conf_level" value="0.9"/>
            </conditional>
            <param name="classes" value="true"/>
            <param name="gene_cutoff" value="0.6"/>
            <param name="mode_counts" value="true"/>
            <param name="extra_outputs" value="cleaning,overview,cutoffs,statistics,summary,valleys"/>
            <param name="figure_format" value="pdf"/>
            <section name="advanced">
                <param name="id_column" value="gene"/>
                <param name="keep_copies" value="true"/>
                <param name="cutoff" value="0.7"/>
                <param name="frac_outl" value="0.02"/>
                <param name="min_dist" value="0.3"/>
                <param name="mode_mass" value="0.05"/>
                <param name="band_width" value="0.9"/>
                <param name="seed" value="7"/>
                <param name="no_warning_few_seqs" value="true"/>
            </section>
            <expand macro="has_row" name="modes" row="gene_table\.tsv\t0\.4\d+\t\S+\t0\.4\d+\t0\.4\d+\tlow"/>
            <expand macro="has_row" name="stability" row="gene_table\.tsv\t2\t100(\.0)?\t\S+\t\S+\t200\t.*"/>
            <expand macro="has_row" name="sequence_classes" row="gene_table\.tsv\tgene1\t0\.44422\t\S+\tlow\t.*">
                <has_n_lines n="601"/>
            </expand>
            <expand macro="has_row" name="counts" row="gene_table\.tsv\t2\t\d+\t2\t2\t2\t.*"/>
            <expand macro="has_row" name="valleys" row="gene_table\.tsv\t1\t0\.[67]\d+\t\S+"/>
            <expand macro="is_pdf" name="density"/>
            <expand macro="is_pdf" name="cleaning"/>
            <expand macro="is_pdf" name="overview"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="ratios" value="negative.tsv"/>
            <expand macro="refuses" opening="the value is negative"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Predicts whether and how a species methylates its DNA, from its genes alone. Methylated genes slowly lose their CpGs, and
two kinds of evidence show that loss:

- **Ratios**, as in Notos. A gene's CpG o/e is its CpGs over the number that chance would give. Methylated genes form a
  peak (a *mode*) at low ratios, and the others one near 1.
- **Codons.** Where the protein leaves a base free, methylated genes avoid a C before a G. The *codon spread* is how much
  the genes differ in that. It is not fooled by base composition, as ratios can be. This statistic is our own, and has
  been tried on only a few dozen species.

**Input**

A FASTA file of transcripts or coding sequences for each species, or its table from **CpGoe**. A list of ratios from
elsewhere works too, but has no codons. A sample that cannot be used is listed as ``failed``, and the others finish.

**Reading the result**

The **conclusion** and the **methylation type** table give each sample's ``call``, and the ``reason`` for it.

- ``mosaic``: some genes are methylated and others are not, as in many invertebrates.
- ``methylated``: most genes are, as in vertebrates.
- ``unmethylated``: the genes show no sign of methylation.
- ``inconclusive``: the evidence is weak, or it disagrees.

``basis`` says whether the call rests on codons or on ratios alone. ``paper_call`` is Notos' own rule, for comparison.

The **figure** shows the ratios with a line at each peak, and the codon spread against its two limits. The **peaks** table
gives each peak's ``position``, its share of the genes (``mass``), and its interval if you asked for one.

@NOTES_HELP@

**Limits**

Sequences reflect past methylation in the germline, not the state of a tissue today. Confirm an important call by
bisulfite sequencing.
    ]]></help>
    <expand macro="cite" doi="@NOTOS@"/>
</tool>
