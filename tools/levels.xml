<tool id="cpgkit_levels" name="Methylation levels" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>how methylated each sample is, and whether replicates agree</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">$subject("design"), ${str($context).replace("all", "all contexts")}</token>
    </macros>
    <expand macro="edam" operation="operation_3206">
        <edam_operation>operation_3960</edam_operation>
    </expand>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/levels.py' @JOB@
        $files("--calls", "design")
        $files("--annotation", "annotation")
        $files("--regions", "parts.regions")
        --promoter-length $parts.promoter_length
        $optional("--window", "window")
        --min-coverage $reading.min_coverage
        --min-sites $reading.min_sites
        @READING@
        --figure-format $figure_format
        && mv levels.$figure_format figure
        ## Galaxy reads a collection's genome build from its files' folder.
        && mkdir by_build && mv tracks 'by_build/${$genome.build.fields.dbkey if $genome.origin == "cached" else $datasets("design")[0].dbkey}'
    ]]></command>
    <expand macro="job" wrapper="levels.xml" datasets="design annotation genome parts" options="@NAMES_AND_GROUPS@ + $listed('--control-sequence', 'control_sequence') + $listed('--feature', 'parts.feature') + $each('--regions-name', $names('parts.regions'))"/>
    <inputs>
        <expand macro="samples_or_groups"/>
        <expand macro="annotation" optional="true" help="GFF3, GTF or BED12, for the levels of genes, promoters, exons and introns."/>
        <expand macro="context" cg="false" all="true" help="Each context is reported on its own."/>
        <expand macro="text" argument="--control-sequence" label="Unmethylated control" help="A sequence whose level measures failed conversion, and is kept out of the sample's. Lambda and the chloroplast are found by their usual names. Name any others, with commas between them, or enter none to count them all as genome."/>
        <param argument="--window" type="integer" min="1" max="100000000" optional="true" label="Window width, in bases" help="For the levels along the chromosomes. Leave it empty for one that suits the genome."/>
        <param name="extra_outputs" type="select" multiple="true" optional="true" display="checkboxes" label="Further outputs">
            <option value="tracks" selected="true">The windows as bedGraph, for a genome browser</option>
            <option value="windows">The windows as a table</option>
            <option value="distribution">The distribution of the cytosines' levels</option>
        </param>
        <expand macro="figure_format"/>
        <section name="parts" title="More parts of the genome" expanded="false">
            <expand macro="text" argument="--feature" label="Types of feature" help="Enter transposon, or types from the annotation's third column. Separate them with commas."/>
            <param argument="--regions" type="data" format="@ANNOTATION_FORMATS@" multiple="true" optional="true" label="Regions" help="A BED file for each kind, such as CpG islands."/>
            <param argument="--promoter-length" type="integer" min="1" max="10000000" value="1000" label="Promoter length" help="Bases upstream of a gene's start."/>
        </section>
        <expand macro="reading">
            <expand macro="min_coverage"/>
            <param argument="--min-sites" type="integer" min="1" value="3" label="Fewest cytosines in a gene"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="notes" command="levels"/>
        <expand macro="further" name="distribution" file="distribution.tsv" label="Distribution of levels"/>
        <expand macro="further" name="windows" file="windows.tsv" label="Levels in windows"/>
        <collection name="tracks" type="list" label="@FUNCTIONS@Levels for a genome browser: @SUBJECT@">
            <discover_datasets pattern="(?P&lt;dbkey&gt;[^/]+)/(?P&lt;designation&gt;.+)\.bedgraph" directory="by_build" recurse="true" match_relative_path="true" format="bedgraph"/>
            <filter>extra_outputs and "tracks" in extra_outputs</filter>
        </collection>
        <expand macro="output" name="pca" file="pca.tsv" label="PCA of the samples">
            <filter>design["kind"] == "groups" or len(design["calls"]) > 1</filter>
        </expand>
        <expand macro="output" name="correlation" file="correlation.tsv" label="Correlation of the samples">
            <filter>design["kind"] == "groups" or len(design["calls"]) > 1</filter>
        </expand>
        <expand macro="output" name="genes" file="gene_levels.tsv" label="Level of each gene">
            <filter>annotation</filter>
        </expand>
        <expand macro="output" name="features" file="features.tsv" label="Level of each part of the genome">
            <filter>annotation or parts["regions"]</filter>
        </expand>
        <expand macro="output" name="sample_table" file="samples.tsv" label="Level of each sample"/>
        <expand macro="conclusion"/>
        <expand macro="figure" name="figure" label="Figure of the levels"/>
    </outputs>
    <tests>
        <!-- The simulated mutant has lost its CG methylation. -->
        <test expect_num_outputs="11">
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
            <repeat name="naming">
                <param name="dataset" value="plant_mutant.CX_report.txt.gz"/>
                <param name="sample_name" value="mutant"/>
            </repeat>
            <param name="annotation" value="plant.gff3"/>
            <param name="control_sequence" value="lambda"/>
            <param name="window" value="5000"/>
            <param name="extra_outputs" value="tracks,windows,distribution"/>
            <section name="parts">
                <param name="feature" value="transposon"/>
                <param name="regions" value="plant_regions.bed"/>
                <param name="promoter_length" value="500"/>
            </section>
            <section name="reading">
                <param name="min_coverage" value="4"/>
                <param name="min_sites" value="5"/>
            </section>
            <expand macro="has_row" name="sample_table" row="mutant\tCG\t0\.0[01]\d+\t.*">
                <has_line_matching expression="plant_wt1\S+\tCG\t0\.2\d+\t.*"/>
                <has_n_lines n="10"/>
            </expand>
            <expand macro="has_row" name="features" row="mutant\tCHH\ttransposon\t.*">
                <has_line_matching expression="mutant\tCG\tplant_regions\.bed\t.*"/>
            </expand>
            <expand macro="has_row" name="genes" row="gene2\t0\.9\d+\t0\.9\d+\t0\.0\d+\t.*"/>
            <output_collection name="tracks" type="list" count="9"/>
            <expand macro="is_png" name="figure"/>
            <expand macro="answers" opening="CG methylation is"/>
        </test>
        <test expect_num_outputs="5">
            <conditional name="design">
                <param name="calls" value="calls.cov.gz"/>
            </conditional>
            <param name="context" value="CG"/>
            <conditional name="genome">
                <param name="origin" value="cached"/>
                <param name="build" value="simulated"/>
            </conditional>
            <param name="figure_format" value="pdf"/>
            <output_collection name="tracks" type="list" count="1">
                <element name="calls.cov.gz_CG" ftype="bedgraph">
                    <metadata name="dbkey" value="simulated"/>
                    <assert_contents>
                        <has_line_matching expression="chr1\t0\t1000\t0\.\d+"/>
                    </assert_contents>
                </element>
            </output_collection>
            <expand macro="is_pdf" name="figure"/>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="design">
                <param name="calls" value="mosaic.tsv"/>
            </conditional>
            <expand macro="refuses" opening="this is a table of ratios"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Says how methylated each sample is, in each context and in each part of the genome, and whether the samples agree. Run it
first on new data.

**Input**

A file of calls for each sample. If the files do not name their cytosines' contexts, as Bismark's coverage files do not,
give the genome too.

@CALLS_HELP@

**Reading the result**

The **conclusion** gives the levels, and names any sample that stands out in level, depth or conversion. The **figure**
shows most of these tables:

- **Each sample**: its ``sites``, their mean number of reads (``depth``), and the share of all reads that are methylated
  (``level``). ``non_conversion`` is the level of the unmethylated control, so that much of any level is error.
- **Each part of the genome**: the mean of all sites (``M``), of the regions (``R``) and of the positions along them
  (``C``). They differ where methylated regions have fewer sites, as a negative ``correlation`` shows. ``R`` describes
  the typical region.
- **Each gene**: its level in each sample. **Calibrate CpG o/e** reads this table.
- **Correlation** and **PCA**: replicates should correlate best with each other, and lie close together.

@NOTES_HELP@
    ]]></help>
    <expand macro="cite" doi="@COMPARE@"/>
</tool>
