<tool id="cpgkit_compare" name="COMPARE" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>methylation on the two sides of a boundary, without false steps</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="topics"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @FUNCTIONS@
        ln -s '$matrix' matrix &&
        python '$__tool_directory__/scripts/COMPARE.py' matrix
        --names-file '$names'
        --upstream-name=${quote(str($upstream_name))}
        --downstream-name=${quote(str($downstream_name))}
        #if $extra_outputs and "completed" in $extra_outputs
            --completed completed.tsv
        #end if
        #if $extra_outputs and "deeptools" in $extra_outputs
            --completed-deeptools completed.gz
        #end if
        #if str($foreign.sample)
            --sample=${quote(str($foreign.sample))}
        #end if
        #if str($foreign.group)
            --group=${quote(str($foreign.group))}
        #end if
        #if str($foreign.boundary)
            --boundary $foreign.boundary
        #end if
        $foreign.percent
        #if str($advanced.block_size)
            --block-size $advanced.block_size
        #end if
        --min-values $advanced.min_values
        --permutations $advanced.permutations
        --conf-level $advanced.conf_level
        --seed $advanced.seed
        --figure-format $figure_format
        @THREADS@
        && mv compare.$figure_format figure
        ## A workflow's report does not wrap long lines.
        && fold -s -w 70 conclusion.txt > wrapped.txt
    ]]></command>
    <expand macro="names_file" datasets="[$matrix]"/>
    <inputs>
        <param name="matrix" type="data" format="@TABLE_FORMATS@,deeptools_compute_matrix_archive" label="Matrix" help="From Boundary matrix, or from deepTools' computeMatrix."/>
        <param argument="--upstream-name" type="text" optional="false" value="upstream" label="Name of the upstream side" help="For the conclusion and the figure: intron, for example.">
            <expand macro="verbatim"/>
            <validator type="empty_field"/>
        </param>
        <param argument="--downstream-name" type="text" optional="false" value="downstream" label="Name of the downstream side">
            <expand macro="verbatim"/>
            <validator type="empty_field"/>
        </param>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="profile">The means at each position</option>
            <option value="regions">Each region's two means</option>
            <option value="sides">Each side's three averages and counts</option>
            <option value="cross_validation">The cross-validation</option>
            <option value="completed">The completed matrix, as a table</option>
            <option value="deeptools">The completed matrix, for deepTools' plotHeatmap</option>
        </param>
        <expand macro="figure_format"/>
        <section name="foreign" title="A matrix from deepTools or elsewhere" expanded="false">
            <param argument="--sample" type="text" optional="true" label="deepTools sample" help="Its label or number. Needed if the matrix has several.">
                <expand macro="verbatim"/>
            </param>
            <param argument="--group" type="text" optional="true" label="deepTools group of regions" help="Its label or number. Leave it empty for all.">
                <expand macro="verbatim"/>
            </param>
            <param argument="--boundary" type="integer" min="1" optional="true" label="Number of columns upstream" help="Needed if the columns are not named by position."/>
            <param argument="--percent" type="boolean" truevalue="--percent" falsevalue="" checked="false" label="The levels run from 0 to 100"/>
        </section>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param argument="--block-size" type="integer" min="1" optional="true" label="Block size, in columns" help="Infer a level only from those this near. Use it for long flanks, along which methylation changes. Leave it empty for the whole side."/>
            <param argument="--min-values" type="integer" min="10" value="10" label="Fewest values at a position" help="COMPARE leaves out positions with fewer."/>
            <param argument="--permutations" type="integer" min="5" max="1000" value="10" label="Number of permutations" help="Shuffled matrices that measure COMPARE's own bias."/>
            <param argument="--conf-level" type="float" min="0.5" max="0.9999" value="0.95" label="Confidence level"/>
            <expand macro="seed" help="For the permutations and the cross-validation."/>
        </section>
    </inputs>
    <outputs>
        <data name="deeptools" format="deeptools_compute_matrix_archive" from_work_dir="completed.gz" label="${tool.name} on ${on_string}: completed matrix for deepTools">
            <filter>extra_outputs and "deeptools" in extra_outputs</filter>
        </data>
        <!-- tsv, for the reason given in matrix.xml. -->
        <data name="completed" format="tsv" from_work_dir="completed.tsv" label="${tool.name} on ${on_string}: completed matrix">
            <filter>extra_outputs and "completed" in extra_outputs</filter>
        </data>
        <expand macro="table" name="cross_validation" file="cross_validation.tsv" label="cross-validation" columns="side,n,r,slope,variance_explained,sample">
            <filter>extra_outputs and "cross_validation" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="sides" file="sides.tsv" label="sides" columns="side,M,R,C,values,regions,columns,sparse_columns,sample">
            <filter>extra_outputs and "sides" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="regions" file="regions.tsv" label="regions" columns="region,upstream,downstream,difference,n_upstream,n_downstream,sample">
            <filter>extra_outputs and "regions" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="profile" file="profile.tsv" label="profile" columns="position,n,naive,permuted,compare,sample">
            <filter>extra_outputs and "profile" in extra_outputs</filter>
        </expand>
        <expand macro="table" name="summary" file="summary.tsv" label="summary" columns="method,upstream,downstream,difference,ci_low,ci_high,p_value,n,permuted_difference,mann_whitney_p,sample"/>
        <data name="conclusion" format="txt" from_work_dir="wrapped.txt" label="${tool.name} on ${on_string}: conclusion"/>
        <expand macro="figure" name="figure" label="figure"/>
    </outputs>
    <tests>
        <test expect_num_outputs="3">
            <param name="matrix" value="matrix.tsv"/>
            <param name="upstream_name" value="5' UTR"/>
            <param name="downstream_name" value="-région $HOME `id`"/>
            <output name="conclusion" ftype="txt">
                <assert_contents>
                    <has_text_matching expression="0\.0\d+\s+from\s+5'\s+UTR\s+to\s+-région\s+\$HOME\s+`id`\s"/>
                    <has_text text="artefact"/>
                </assert_contents>
            </output>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="5"/>
                    <has_line_matching expression="naive\t\S+\t\S+\t0\.2\d+\t.*"/>
                    <has_line_matching expression="compare\t\S+\t\S+\t0\.0\d+\t.*"/>
                </assert_contents>
            </output>
            <expand macro="is_png" name="figure"/>
        </test>
        <test expect_num_outputs="9">
            <param name="matrix" value="deeptools_matrix.gz" ftype="deeptools_compute_matrix_archive"/>
            <param name="extra_outputs" value="profile,regions,sides,cross_validation,completed,deeptools"/>
            <param name="figure_format" value="pdf"/>
            <section name="foreign">
                <param name="sample" value="mutant"/>
                <param name="group" value="silent"/>
                <param name="boundary" value="10"/>
                <param name="percent" value="true"/>
            </section>
            <section name="advanced">
                <param name="block_size" value="5"/>
                <param name="min_values" value="12"/>
                <param name="permutations" value="6"/>
                <param name="conf_level" value="0.9"/>
                <param name="seed" value="7"/>
            </section>
            <output name="conclusion">
                <assert_contents>
                    <has_text_matching expression="90%\s+CI"/>
                </assert_contents>
            </output>
            <output name="sides" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="upstream(\t0\.\d+){3}\t\d+\t\d+\t10\t\d+\tdeeptools_matrix\.gz"/>
                </assert_contents>
            </output>
            <output name="completed" ftype="tsv">
                <assert_contents>
                    <has_text_matching expression="^region\t-\d+\t"/>
                </assert_contents>
            </output>
            <output name="deeptools" ftype="deeptools_compute_matrix_archive" decompress="true">
                <assert_contents>
                    <has_text text="sample_boundaries"/>
                </assert_contents>
            </output>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="matrix" value="deeptools_matrix.gz" ftype="deeptools_compute_matrix_archive"/>
            <section name="foreign">
                <param name="sample" value="mutant"/>
            </section>
            <expand macro="says" text="--percent"/>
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

**Reading the result**

The **conclusion** is one sentence that you can quote. If it says that most positions have too few values, run Boundary
matrix again with the bin size that it suggests.

The **summary** has a row for each method, with the step (``difference``: downstream minus upstream), its interval and
its p-value. The **figure** shows the same methods:

- ``permuted`` (panel a): each region's values shuffled across both sides. A step here comes from missing sites alone.
- ``naive`` (panel b): the usual profile: the mean at each position. It may be biased.
- ``compare`` (panel c): the same, after a level has been inferred for every position of every region.
- ``paired`` (panel d): the two means of each region that has values on both sides.

Trust a step that ``compare`` and ``paired`` both show. Panel e counts the values at each position. Panel f tests the
inference on levels that were hidden from it: a good fit lies on the diagonal.
    ]]></help>
    <expand macro="cite_compare"/>
</tool>
