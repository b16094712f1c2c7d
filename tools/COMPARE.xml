<tool id="cpgkit_compare" name="COMPARE" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>the step in methylation across a boundary, in one sample or between conditions</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("matrix conditions.control conditions.treatment")</token>
        <token name="@MATRIX_FORMATS@">@TABLE_FORMATS@,deeptools_compute_matrix_archive</token>
        <xml name="of_one_matrix" tokens="name,file,label" token_format="tabular">
            <expand macro="output" name="@NAME@" file="@FILE@" label="@LABEL@" format="@FORMAT@">
                <filter>matrix and extra_outputs and "@NAME@" in extra_outputs</filter>
            </expand>
        </xml>
    </macros>
    <expand macro="edam" operation="operation_3204">
        <edam_operation>operation_3557</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/COMPARE.py'
        $files("", "matrix")
        @JOB@
        $files("--control", "conditions.control")
        $files("--treatment", "conditions.treatment")
        #if $matrix and "completed" in str($extra_outputs)
            --completed completed.tsv
        #end if
        #if $matrix and "deeptools" in str($extra_outputs)
            --completed-deeptools completed.gz
        #end if
        $optional("--boundary", "foreign.boundary")
        $foreign.percent
        $foreign.zeros_are_levels
        --completion $advanced.completion
        $optional("--block-size", "advanced.block_size")
        --min-values $advanced.min_values
        --permutations $advanced.permutations
        --conf-level $advanced.conf_level
        --seed $advanced.seed
        --figure-format $figure_format
        && mv compare.$figure_format figure
    ]]></command>
    <expand macro="job" wrapper="COMPARE.xml" datasets="matrix conditions" options="$each('--name', [$typed('sample_name') for _ in $datasets('matrix')]) + $one('--control-name', 'conditions.control_name') + $one('--treatment-name', 'conditions.treatment_name') + $one('--upstream-name', 'upstream_name') + $one('--downstream-name', 'downstream_name') + $one('--sample', 'foreign.sample') + $one('--group', 'foreign.group')"/>
    <inputs>
        <param name="matrix" type="data" format="@MATRIX_FORMATS@" optional="true" label="Matrix" help="Choose one sample's, from Boundary matrix or from deepTools' computeMatrix. To compare two conditions, use the section below instead."/>
        <expand macro="sample_name" help="Leave it empty for the name that the matrix carries."/>
        <section name="conditions" title="Or compare two conditions" expanded="true">
            <param argument="--control" type="data" format="@MATRIX_FORMATS@" multiple="true" optional="true" label="Controls' matrices" help="One for each individual, or a collection, from Boundary matrix with &quot;A matrix for each file&quot;."/>
            <param argument="--treatment" type="data" format="@MATRIX_FORMATS@" multiple="true" optional="true" label="Treatments' matrices" help="Made with the same annotation and settings as the controls'."/>
            <expand macro="text" argument="--control-name" label="Name of the control group"/>
            <expand macro="text" argument="--treatment-name" label="Name of the treatment group"/>
        </section>
        <expand macro="text" argument="--upstream-name" label="Name of the upstream side" help="Leave it empty for the name that the matrix carries, such as intron."/>
        <expand macro="text" argument="--downstream-name" label="Name of the downstream side"/>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs" help="When two conditions are compared, only the first is made.">
            <option value="profile">The means at each position</option>
            <option value="shape">The jump at the boundary, and the change along each side</option>
            <option value="regions">Each region's two means</option>
            <option value="sides">Each side's three averages and counts</option>
            <option value="cross_validation">The cross-validation</option>
            <option value="completed">The completed matrix, as a table</option>
            <option value="deeptools">The completed matrix, for deepTools' plotHeatmap</option>
        </param>
        <expand macro="figure_format"/>
        <section name="foreign" title="A matrix from deepTools or elsewhere" expanded="false">
            <expand macro="text" argument="--sample" label="deepTools sample" help="Its label or number. Needed if the matrix has several."/>
            <expand macro="text" argument="--group" label="deepTools group of regions" help="Its label or number. Leave it empty for all."/>
            <param argument="--boundary" type="integer" min="1" optional="true" label="Number of columns upstream" help="Needed if the columns are not named by position."/>
            <param argument="--percent" type="boolean" truevalue="--percent" falsevalue="" checked="false" label="The levels run from 0 to 100"/>
            <param argument="--zeros-are-levels" type="boolean" truevalue="--zeros-are-levels" falsevalue="" checked="false" label="Zeros are measured levels" help="Not missing data. Tick it only if a message asks you to."/>
        </section>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--completion" type="select" label="How missing levels are inferred">
                <option value="pooled" selected="true">One model for each side, which holds on sparse data</option>
                <option value="paper">One model for each position, as published</option>
            </param>
            <param argument="--block-size" type="integer" min="1" optional="true" label="Block size, in columns" help="Infer a level only from those this near. Use it for long flanks, along which methylation changes. Leave it empty for the whole side."/>
            <param argument="--min-values" type="integer" min="10" value="10" label="Fewest values at a position" help="Positions with fewer are left out, unless the whole matrix is sparse."/>
            <param argument="--permutations" type="integer" min="5" max="1000" value="10" label="Number of permutations" help="Shuffled matrices that measure COMPARE's own bias."/>
            <param argument="--conf-level" type="float" min="0.5" max="0.9999" value="0.95" label="Confidence level"/>
            <expand macro="seed" help="For the permutations and the cross-validation."/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="compare"/>
        <expand macro="of_one_matrix" name="deeptools" file="completed.gz" format="deeptools_compute_matrix_archive" label="Completed matrix for deepTools"/>
        <!-- tsv, for the reason given in matrix.xml. -->
        <expand macro="of_one_matrix" name="completed" file="completed.tsv" format="tsv" label="Completed matrix"/>
        <expand macro="of_one_matrix" name="cross_validation" file="cross_validation.tsv" label="Cross-validation"/>
        <expand macro="of_one_matrix" name="sides" file="sides.tsv" label="Sides"/>
        <expand macro="of_one_matrix" name="regions" file="regions.tsv" label="Regions"/>
        <expand macro="of_one_matrix" name="shape" file="shape.tsv" label="Jump and changes along the sides"/>
        <expand macro="further" name="profile" file="profile.tsv" label="Means at each position"/>
        <expand macro="output" name="summary" file="summary.tsv" label="Step by each method"/>
        <expand macro="output" name="contrast" file="contrast.tsv" label="Difference between the conditions' steps">
            <filter>not matrix</filter>
        </expand>
        <expand macro="conclusion"/>
        <expand macro="figure" name="figure" label="COMPARE figure"/>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <param name="matrix" value="matrix.tsv"/>
            <param name="sample_name" value="leaf"/>
            <param name="upstream_name" value="5' UTR"/>
            <param name="downstream_name" value="-région 外显子"/>
            <expand macro="has_row" name="conclusion" ftype="txt" row=".*-région 外显子.*">
                <has_text text="artefact"/>
            </expand>
            <expand macro="has_row" name="summary" row="naive\t\S+\t\S+\t0\.2\d+\t.*">
                <has_line_matching expression="compare\t\S+\t\S+\t0\.0\d+\t.*\t5' UTR\t.*\tleaf"/>
                <has_n_lines n="5"/>
            </expand>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="0\.0\d+ higher"/>
        </test>
        <test expect_num_outputs="11">
            <param name="matrix" value="deeptools_matrix.gz" ftype="deeptools_compute_matrix_archive"/>
            <param name="extra_outputs" value="profile,shape,regions,sides,cross_validation,completed,deeptools"/>
            <param name="figure_format" value="pdf"/>
            <section name="foreign">
                <param name="sample" value="mutant"/>
                <param name="group" value="silent"/>
                <param name="boundary" value="10"/>
                <param name="percent" value="true"/>
                <param name="zeros_are_levels" value="true"/>
            </section>
            <section name="advanced">
                <param name="completion" value="paper"/>
                <param name="block_size" value="5"/>
                <param name="min_values" value="12"/>
                <param name="permutations" value="6"/>
                <param name="conf_level" value="0.9"/>
                <param name="seed" value="7"/>
            </section>
            <expand macro="has_row" name="sides" row="upstream(\t0\.\d+){3}\t\d+\t\d+\t10\t.*"/>
            <expand macro="has_row" name="completed" ftype="tsv" row="region\t-\d+\t.*"/>
            <output name="deeptools" ftype="deeptools_compute_matrix_archive" decompress="true">
                <assert_contents>
                    <has_text text="sample_boundaries"/>
                </assert_contents>
            </output>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_num_outputs="5">
            <section name="conditions">
                <param name="control" value="matrix_control1.tsv,matrix_control2.tsv,matrix_control3.tsv"/>
                <param name="treatment" value="matrix_mutant1.tsv,matrix_mutant2.tsv,matrix_mutant3.tsv"/>
                <param name="control_name" value="water"/>
                <param name="treatment_name" value="salt"/>
            </section>
            <expand macro="has_row" name="contrast" row="compare\t.*\twater\tsalt\t.*"/>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="differs between"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="matrix" value="deeptools_matrix.gz" ftype="deeptools_compute_matrix_archive"/>
            <section name="foreign">
                <param name="sample" value="mutant"/>
            </section>
            <expand macro="refuses" opening="outside 0"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Measures the step in methylation across a boundary, such as from intron to exon.

Methylated DNA loses CpGs, and loses them faster where it is less conserved. A plain average at each position can
therefore show a step where no single region has one (Simpson's paradox). COMPARE gives that naive step beside two
corrected ones, and says how much of it is an artefact.

**Input**

A matrix with a row for each region and a column for each position. **Boundary matrix** makes one from methylation
calls and an annotation. A matrix from deepTools' ``computeMatrix reference-point`` works too, if missing data were not
turned into zeros.

To compare two conditions, give a matrix for each individual, all made with the same settings.

**Reading the result**

The **conclusion** is one sentence that you can quote.

The table **Step by each method** has the step (``difference``: downstream minus upstream), its interval and its
p-value. The **figure** shows the same methods:

- ``permuted`` (panel a): each region's values shuffled across both sides. A step here comes from missing sites alone.
- ``naive`` (panel b): the usual profile: the mean at each position. It may be biased.
- ``compare`` (panel c): the same, after a level has been inferred for every position of every region.
- ``paired`` (panel d): the two means of each region that has values on both sides.

Trust a step that ``compare`` and ``paired`` both show. Panel e counts the values at each position. Panel f tests the
inference on levels that were hidden from it: a good fit lies on the diagonal.

Between conditions, a further table has each method's step in the ``control`` and the ``treatment``, and the test of their
``difference``. Its ``relative`` columns test each step as a share of its sample's level, which tells a change in the step
from a general loss or gain of methylation.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@COMPARE@"/>
</tool>
