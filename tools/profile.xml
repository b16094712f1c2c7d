<tool id="cpgkit_profile" name="Methylation profile" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>along genes, transposons or other regions (a metaplot and a heat map)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("design"), ${str($context).replace("all", "all contexts")}${$typed("feature") and ", " + $typed("feature")}</token>
    </macros>
    <expand macro="edam" operation="operation_3207">
        <edam_operation>operation_0337</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/region_profile.py' @JOB@
        $files("--calls", "design")
        --annotation '$annotation'
        --flank $flank
        --bin-size $bin_size
        $optional("--body-bins", "body_bins")
        $full_flanks
        $files("--classes", "by_class.classes")
        --min-coverage $reading.min_coverage
        @READING@
        --figure-format $figure_format
        && mv profile.$figure_format figure
        && mv heatmap.$figure_format heatmap
    ]]></command>
    <expand macro="job" wrapper="profile.xml" datasets="design annotation genome by_class" options="@NAMES_AND_GROUPS@ + $one('--feature', 'feature') + $one('--class-column', 'by_class.class_column')"/>
    <inputs>
        <expand macro="samples_or_groups"/>
        <expand macro="annotation" help="Genes as GFF3, GTF or BED12, or any regions as BED, for the same version of the genome."/>
        <expand macro="text" argument="--feature" label="Type of feature" help="Enter transposon, or a type from the annotation's third column. Leave it empty for genes, or for a BED file's regions."/>
        <expand macro="context" help="All gives a panel for each."/>
        <param argument="--flank" type="integer" min="0" max="1000000" value="2000" label="Bases on each side"/>
        <param argument="--bin-size" type="integer" min="1" value="100" label="Bases in each bin of the sides" help="It must divide the bases on each side."/>
        <param argument="--body-bins" type="integer" min="2" max="1000" optional="true" label="Bins along each region" help="Leave it empty for a number that suits the regions' lengths."/>
        <param argument="--full-flanks" type="boolean" truevalue="--full-flanks" falsevalue="" checked="false" label="Let the sides run into neighbouring features" help="By default a side stops at the next feature, whose methylation is not this one's."/>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="deeptools">Each region's levels, as a matrix for deepTools</option>
        </param>
        <expand macro="figure_format"/>
        <section name="by_class" title="A curve for each class of regions" expanded="false">
            <param argument="--classes" type="data" format="@TABLE_FORMATS@" optional="true" label="Classes of genes" help="From KDEanalysis, or any table of ids and classes."/>
            <expand macro="text" argument="--class-column" label="Column of classes" help="Its name or number, in that table or else in the BED file."/>
        </section>
        <expand macro="reading">
            <expand macro="min_coverage"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="notes" command="profile"/>
        <expand macro="further" name="deeptools" file="profile_matrix.gz" format="deeptools_compute_matrix_archive" label="Matrix for deepTools"/>
        <expand macro="output" name="group_curves" file="profile_groups.tsv" label="Profile of each group">
            <filter>design["kind"] == "groups"</filter>
        </expand>
        <expand macro="output" name="curves" file="profile.tsv" label="Profile of each sample"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="heatmap" label="Heat map"/>
        <expand macro="figure" name="figure" label="Figure of the profile"/>
    </outputs>
    <tests>
        <!-- Two groups, three contexts, and 4 + 5 + 4 bins. -->
        <test expect_num_outputs="7">
            <conditional name="design">
                <param name="kind" value="groups"/>
                <repeat name="groups">
                    <param name="group" value="wild type"/>
                    <param name="calls" value="plant_wt1.CX_report.txt.gz,plant_wt2.CX_report.txt.gz"/>
                </repeat>
                <repeat name="groups">
                    <param name="group" value="met1"/>
                    <param name="calls" value="plant_mutant.CX_report.txt.gz"/>
                </repeat>
            </conditional>
            <param name="annotation" value="plant.gff3"/>
            <param name="feature" value="transposon"/>
            <param name="context" value="all"/>
            <param name="flank" value="1000"/>
            <param name="bin_size" value="250"/>
            <param name="body_bins" value="5"/>
            <param name="full_flanks" value="true"/>
            <param name="extra_outputs" value="deeptools"/>
            <section name="reading">
                <param name="min_coverage" value="4"/>
            </section>
            <expand macro="has_row" name="group_curves" row="wild type\tCG\tbody\t7\t\d+\t0\.[6-9]\d+\t.*">
                <has_line_matching expression="met1\tCG\tbody\t7\t\d+\t0\.0\d+\t.*"/>
                <has_n_lines n="79"/>
            </expand>
            <expand macro="is_png" name="figure"/>
            <expand macro="is_png" name="heatmap"/>
            <expand macro="answers" opening="CG methylation of"/>
        </test>
        <!-- Genes with low ratios are methylated. -->
        <test expect_num_outputs="5">
            <conditional name="design">
                <param name="calls" value="plant_wt1.CX_report.txt.gz"/>
            </conditional>
            <repeat name="naming">
                <param name="dataset" value="plant_wt1.CX_report.txt.gz"/>
                <param name="sample_name" value="leaf"/>
            </repeat>
            <param name="annotation" value="plant.gff3"/>
            <param name="figure_format" value="pdf"/>
            <section name="by_class">
                <param name="classes" value="plant_classes.tsv"/>
                <param name="class_column" value="class"/>
            </section>
            <expand macro="has_row" name="curves" row="leaf\tCG\tbody\t30\t\d+\t0\.[5-9]\d+\t.*\tlow">
                <has_line_matching expression="leaf\tCG\tbody\t30\t\d+\t0\.0\d+\t.*\thigh"/>
            </expand>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="design">
                <param name="calls" value="plant_mutant.CX_report.txt.gz"/>
            </conditional>
            <param name="annotation" value="plant.gff3"/>
            <param name="feature" value="pseudogene"/>
            <expand macro="refuses" opening="no feature of type"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Draws the mean methylation along genes, transposons or any other regions. Each region is scaled to one length, between
sides of a fixed length.

Methylated DNA loses CpGs, so methylated genes count too little in a plain average, and not equally everywhere. The tool
shows that *naive* curve beside one that is *corrected* for the missing sites.

**Input**

A file of calls for each sample, and an annotation of the same version of the genome.

@CALLS_HELP@

**Reading the result**

The **figure** has a row for each context, and a curve with its interval for each sample or group. Where the two columns
differ, trust the corrected one. The **heat map** has a row for each region, and shows whether the mean is typical or a
mixture of methylated and unmethylated regions.

The **profile** table has the curves, with a row for each ``bin`` of each ``part``: ``upstream``, ``body`` or
``downstream``. ``n`` counts the regions that have a value there.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@COMPARE@"/>
</tool>
