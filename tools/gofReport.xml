<tool id="cpgkit_gof" name="gofReport" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>choose the noise model for methylation divergences</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        $link($samples, "sample")
        python '$__tool_directory__/scripts/gofReport.py'
        $linked($samples, "sample")
        --names-file '$names'
        --method $method
        #if str($source.column)
            --column=${quote(str($source.column))}
        #end if
        $source.absolute
        --model $advanced.model
        $advanced.r_cv
        $advanced.alt_models
        #if str($advanced.npoints)
            --npoints $advanced.npoints
        #end if
        --min-scale $advanced.min_scale
        --min-mu $advanced.min_mu
        --mu-rel-err $advanced.mu_rel_err
        --seed $advanced.seed
        --figure-format $figure_format
        @THREADS@
        && mv gof.$figure_format figure
    ]]></command>
    <expand macro="names_file" datasets="$samples"/>
    <inputs>
        <param name="samples" type="data" format="@TABLE_FORMATS@" multiple="true" label="Divergences" help="One table from Methylation divergence for each sample, controls and treatments together, or a collection of them. Samples take their datasets' names."/>
        <param argument="--method" type="select" label="How to fit" help="Maximum likelihood picks the true family of distributions more often.">
            <option value="least-squares" selected="true">Least squares, as in Methyl-IT</option>
            <option value="likelihood">Maximum likelihood</option>
        </param>
        <expand macro="figure_format" help="A PNG shows the first 12 samples, and a PDF all."/>
        <section name="source" title="Another divergence, or a table from elsewhere" expanded="false">
            <param argument="--column" type="text" optional="true" label="Column to fit" help="A name, such as jdiv or TV, or a number. Leave it empty for hdiv, or for a table with one column of numbers.">
                <expand macro="verbatim"/>
            </param>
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
            <param argument="--alt-models" type="boolean" truevalue="--alt-models" falsevalue="" checked="false" label="Also report the other criterion's choice"/>
            <param argument="--npoints" type="integer" min="21" optional="true" label="Fit on this many quantiles" help="Leave it empty to fit on all values."/>
            <param argument="--min-scale" type="float" min="0" value="0.00001" label="Smallest scale" help="A model with a smaller scale is rejected."/>
            <param argument="--min-mu" type="float" min="0" value="0.001" label="Smallest shift (mu)" help="A smaller shift that is also far from the smallest value is flagged, and the model without it is preferred."/>
            <param argument="--mu-rel-err" type="float" min="0" value="0.89" label="How far counts as far" help="As a share of the smallest value."/>
            <expand macro="seed" help="For the halves of the cross-validation."/>
        </section>
    </inputs>
    <outputs>
        <data name="report" format="tabular" from_work_dir="gof.tsv" label="${tool.name} on ${on_string}: report"/>
        <!-- The last table, so that Find DMPs offers it first. -->
        <expand macro="table" name="models" file="models.tsv" label="models" columns="sample,model,alpha,scale,psi,mu,AIC,R.Cross.val,status,choice,reason,alpha_se,scale_se,psi_se,mu_se,BIC,DEV,Adj.R.Square,rho,logLik,KS,critical_value,share_above,n,method,column,absolute"/>
        <expand macro="figure" name="figure" label="figure"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="samples" value="control1.tsv,treatment1.tsv"/>
            <output name="report" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_line_matching expression="sample\tw2p_AIC\tw2p_R\.Cross\.val\t.*\tgg4p_R\.Cross\.val\tbestModel"/>
                    <has_line_matching expression="control1\.tsv\t-\d+.*\tg+[234]p"/>
                </assert_contents>
            </output>
            <output name="models" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="13"/>
                    <has_text text="&#9;ok&#9;best&#9;" n="2"/>
                    <has_text text="least-squares&#9;hdiv&#9;no" n="12"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="figure"/>
        </test>
        <test expect_num_outputs="3">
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
            <output name="report" ftype="tabular">
                <assert_contents>
                    <has_line line="sample&#9;w2p_AIC&#9;w2p_R.Cross.val&#9;g2p_AIC&#9;g2p_R.Cross.val&#9;bestModel&#9;altModel"/>
                </assert_contents>
            </output>
            <output name="models" ftype="tabular">
                <assert_contents>
                    <has_text text="likelihood&#9;bay.TV&#9;yes" n="2"/>
                </assert_contents>
            </output>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="samples" value="control1.tsv"/>
            <section name="source">
                <param name="column" value="TV"/>
            </section>
            <expand macro="says" text="negative">
                <has_text text="control1.tsv"/>
            </expand>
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

The **report** has a row for each sample: every model's AIC (lower is better) and R.Cross.val (higher is better), then
``bestModel``. A rejected model shows ``Inf`` and 0.

The **models** table is the input of Find DMPs. It has a row for each sample and model, with the parameters and these
columns, among others:

- ``status``: ``ok``, ``flagged`` or ``rejected``. ``reason`` says why.
- ``choice``: ``best``, or ``alternative`` where AIC and cross-validation disagree.
- ``critical_value``: the divergence that noise exceeds at 5% of the sites.
- ``share_above``: the share of the sites that do exceed it. In a control, it should be close to 0.05.
- ``KS``: the largest gap between the model's and the data's cumulative distributions.
    ]]></help>
    <expand macro="cite_signal"/>
</tool>
