<tool id="cpgkit_gof" name="gofReport" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>choose the noise model for methylation divergences (Methyl-IT's method)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("samples")</token>
    </macros>
    <expand macro="edam" operation="operation_3664"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/gofReport.py'
        $files("", "samples")
        @JOB@
        --method $method
        $source.absolute
        --model $advanced.model
        $advanced.r_cv
        $advanced.alt_models
        $optional("--npoints", "advanced.npoints")
        --min-scale $advanced.min_scale
        --min-mu $advanced.min_mu
        --mu-rel-err $advanced.mu_rel_err
        --seed $advanced.seed
        --figure-format $figure_format
        && mv gof.$figure_format figure
    ]]></command>
    <expand macro="job" wrapper="gofReport.xml" datasets="samples" options="$each('--name', $names('samples')) + $one('--column', 'source.column')"/>
    <inputs>
        <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" optional="true" min="1" label="Divergences" help="Choose the tables from Methylation divergence of all samples, controls and treatments together, or a collection of them."/>
        <expand macro="naming" format="@TABLE_FORMATS@"/>
        <param argument="--method" type="select" label="How to fit" help="Maximum likelihood picks the true family of distributions more often.">
            <option value="least-squares" selected="true">Least squares, as in Methyl-IT</option>
            <option value="likelihood">Maximum likelihood</option>
        </param>
        <expand macro="figure_format" help="A PNG shows the first 12 samples, and a PDF all."/>
        <section name="source" title="Another divergence, or a table from elsewhere" expanded="false">
            <expand macro="text" argument="--column" label="Column to fit" help="A name, such as jdiv or TV, or a number. Leave it empty for hdiv, or for a table with one column of numbers."/>
            <param argument="--absolute" type="boolean" truevalue="--absolute" falsevalue="" checked="false" label="Fit the absolute values" help="Needed for TV and bay.TV, which can be negative."/>
        </section>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--model" type="select" multiple="true" optional="false" label="Models to try">
                <option value="Weibull2P" selected="true">Weibull (w2p)</option>
                <option value="Weibull3P" selected="true">Weibull with a shift (w3p)</option>
                <option value="Gamma2P" selected="true">Gamma (g2p)</option>
                <option value="Gamma3P" selected="true">Gamma with a shift (g3p)</option>
                <option value="GGamma3P" selected="true">Generalised gamma (gg3p)</option>
                <option value="GGamma4P" selected="true">Generalised gamma with a shift (gg4p)</option>
            </param>
            <param argument="--r-cv" type="boolean" truevalue="--r-cv" falsevalue="" checked="false" label="Choose by cross-validation" help="The highest R.Cross.val wins, not the lowest AIC."/>
            <param argument="--alt-models" type="boolean" truevalue="--alt-models" falsevalue="" checked="false" label="Also report an alternative model" help="Where AIC and cross-validation choose different ones."/>
            <param argument="--npoints" type="integer" min="21" optional="true" label="Fit on this many quantiles" help="Leave it empty to fit on all values."/>
            <param argument="--min-scale" type="float" min="0" value="0.00001" label="Smallest scale" help="A model with a smaller scale is rejected."/>
            <param argument="--min-mu" type="float" min="0" value="0.001" label="Smallest shift (mu)" help="Three of the models start at a shift instead of at 0. If it is smaller than this, and also misses the smallest divergence, the model without it is preferred."/>
            <param argument="--mu-rel-err" type="float" min="0" value="0.89" label="Largest gap between the shift and the smallest divergence" help="As a share of that divergence. With a wider gap, the shift misses it."/>
            <expand macro="seed" help="For the halves of the cross-validation."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="gof"/>
        <expand macro="output" name="report" file="gof.tsv" label="Report on the noise models"/>
        <!-- The last table, so that Find DMPs offers it first. -->
        <expand macro="output" name="models" file="models.tsv" label="Models"/>
        <expand macro="figure" name="figure" label="Figure of the noise models"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <param name="samples" value="control1.tsv,treatment1.tsv"/>
            <repeat name="naming">
                <param name="dataset" value="treatment1.tsv"/>
                <param name="sample_name" value="salt"/>
            </repeat>
            <expand macro="has_row" name="report" row="sample\tbestModel\tnote\tw2p_AIC\t.*\tgg4p_R\.Cross\.val">
                <has_line_matching expression="(control1\.tsv|salt)\tg+[234]p\t.*" n="2"/>
            </expand>
            <expand macro="has_row" name="models" row=".*\tok\tbest\t.*\tleast-squares\thdiv\tno.*">
                <has_n_lines n="13"/>
            </expand>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="model"/>
        </test>
        <test expect_num_outputs="4">
            <param name="samples" value="control1.tsv"/>
            <param name="method" value="likelihood"/>
            <param name="figure_format" value="pdf"/>
            <section name="source">
                <param name="column" value="bay.TV"/>
                <param name="absolute" value="true"/>
            </section>
            <section name="advanced">
                <param name="model" value="Weibull2P,Gamma2P"/>
                <param name="r_cv" value="true"/>
                <param name="alt_models" value="true"/>
                <param name="npoints" value="500"/>
                <param name="min_scale" value="0.0002"/>
                <param name="min_mu" value="0.003"/>
                <param name="mu_rel_err" value="0.5"/>
                <param name="seed" value="7"/>
            </section>
            <expand macro="has_row" name="report" row="sample\tbestModel\taltModel\tnote\tw2p_AIC\tw2p_R\.Cross\.val\tg2p_AIC\tg2p_R\.Cross\.val"/>
            <expand macro="has_row" name="models" row=".*\tlikelihood\tbay\.TV\tyes.*">
                <has_n_lines n="3"/>
            </expand>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="samples" value="control1.cov"/>
            <expand macro="refuses" opening="this is a file of methylation calls"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Even without a treatment, a sample's methylation differs a little from its reference. gofReport fits six distributions
to each sample's divergences, and picks the one that describes this noise best.

It is the second of three steps: **Methylation divergence**, then **gofReport**, then **Find DMPs**.

**Input**

The divergence tables of all your samples. Any other table or list of numbers works too, if you name the column. Zeros
and missing values are left out, and a sample needs more than 20 positive values.

**Reading the result**

The **figure** has three panels for each sample, with the data in grey and the best model as a solid line. Judge the
model by the right-hand panel, since DMPs come from the tail. In a control, the line should follow the data. In a
treatment, data far above the line are the signal.

The **report** has a row for each sample: its ``bestModel``, a ``note`` if one with a lower AIC was passed over, and then
every model's AIC (lower is better) and R.Cross.val (higher is better). A rejected model shows ``Inf`` and 0.

The **models** table is the input of Find DMPs. It has a row for each sample and model, with the parameters and these
columns, among others:

- ``status``: ``ok``, ``flagged`` or ``rejected``. ``reason`` says why.
- ``choice``: ``best``, or ``alternative`` where AIC and cross-validation disagree.
- ``critical_value``: the divergence that noise exceeds at 5% of the sites.
- ``share_above``: the share of the sites that do exceed it. In a control, it should be close to 0.05.
- ``KS``: the largest gap between the model's and the data's cumulative distributions.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@SIGNAL@"/>
</tool>
