<macros>
    <token name="@TOOL_VERSION@">0.1.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">24.2</token>

    <!-- The one place where versions are pinned. `make lock` carries them to the other files. -->
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="3.11">python</requirement>
            <requirement type="package" version="3.11.2">matplotlib-base</requirement>
            <requirement type="package" version="2.4.6">numpy</requirement>
            <requirement type="package" version="3.0.6">pandas</requirement>
            <requirement type="package" version="1.44.2">polars</requirement>
            <requirement type="package" version="0.24.1">pysam</requirement>
            <requirement type="package" version="1.8.0">python-isal</requirement>
            <requirement type="package" version="1.17.1">scipy</requirement>
            <requirement type="package" version="3.7.0">threadpoolctl</requirement>
            <requirement type="package" version="4.70.1">tqdm</requirement>
            <requirement type="package" version="2.1.0">xopen</requirement>
            <requirement type="package" version="2.004">font-ttf-noto-cjk</requirement>
        </requirements>
        <!-- What Pulsar stages: the scripts, with the package inside their folder. Galaxy leaves test-data out. -->
        <required_files>
            <include type="glob" path="*"/>
            <exclude type="glob" path="*.pyc"/>
        </required_files>
        <version_command>python '$__tool_directory__/scripts/CpGoe.py' --version</version_command>
    </xml>
    <xml name="topics">
        <edam_topics>
            <edam_topic>topic_3295</edam_topic>
        </edam_topics>
    </xml>

    <token name="@THREADS@">--threads "\${GALAXY_SLOTS:-1}"</token>
    <!-- Galaxy calls every file dataset_N.dat. Links such as sample_2 let a message say which input it means. -->
    <token name="@FUNCTIONS@"><![CDATA[
        #from shlex import quote
        #def link($datasets, $stem)
            #for $number, $dataset in enumerate(filter(None, $datasets), 1)
                ln -s '$dataset' ${stem}_$number &&
            #end for
        #end def
        #def linked($datasets, $stem)
            #for $number, $dataset in enumerate(filter(None, $datasets), 1)
                ${stem}_$number
            #end for
        #end def
    ]]></token>
    <!-- Names may hold any character, so they travel as JSON, where no shell sees them. -->
    <xml name="names_file" tokens="datasets">
        <configfiles>
            <configfile name="names"><![CDATA[#import json
${json.dumps([str(dataset.element_identifier) for dataset in @DATASETS@ if dataset])}]]></configfile>
        </configfiles>
    </xml>

    <token name="@TABLE_FORMATS@">tabular,tabular.gz,tsv,csv,txt</token>
    <!-- Galaxy's sanitiser would turn accents and primes into other letters. Pass such a field through `quote`. -->
    <xml name="verbatim">
        <sanitizer sanitize="false"/>
        <validator type="regex" message="Give one line of text.">[^\x00-\x1f]*\Z</validator>
    </xml>
    <xml name="annotation" tokens="help" token_optional="false" token_label="Annotation">
        <param argument="--annotation" type="data" format="gff3,gff3.gz,gtf,gtf.gz,gff,bed,interval" optional="@OPTIONAL@" label="@LABEL@" help="@HELP@"/>
    </xml>
    <token name="@CALLS_FORMATS@">@TABLE_FORMATS@,bigwig,bgzip</token>
    <xml name="context">
        <param argument="--context" type="select" label="Context" help="A file that does not name its cytosines' contexts, such as Bismark coverage, is read whole. For one of those, keep CG or choose All.">
            <option value="CG" selected="true">CG</option>
            <option value="CHG">CHG</option>
            <option value="CHH">CHH</option>
            <option value="all">All</option>
        </param>
    </xml>
    <xml name="reading">
        <section name="reading" title="How the calls are read" expanded="false">
            <yield/>
            <param argument="--modification" type="select" label="Modification" help="For files that name it, such as modkit's.">
                <option value="5mC" selected="true">5mC</option>
                <option value="5hmC">5hmC</option>
            </param>
            <param argument="--merge-strands" type="boolean" truevalue="--merge-strands" falsevalue="" checked="false" label="Merge the strands" help="Adds up the reads of the two cytosines in each CG or CHG."/>
            <param argument="--format" type="select" optional="true" label="File format" help="It is told from the content. Choose one only if a message asks you to.">
                <option value="bismark-coverage">Bismark coverage</option>
                <option value="bismark-merged">Bismark coverage of merged CpGs</option>
                <option value="methyldackel">MethylDackel bedGraph, or zero-based Bismark coverage</option>
                <option value="cytosine-report">Bismark cytosine report</option>
                <option value="bedmethyl">bedMethyl (modkit, ENCODE)</option>
                <option value="cgmap">CGmap</option>
                <option value="allc">methylpy allc</option>
                <option value="methylkit">methylKit</option>
                <option value="bsmap">BSMAP methratio</option>
                <option value="bedgraph">bedGraph of levels</option>
                <option value="bigwig">bigWig of levels</option>
            </param>
        </section>
    </xml>
    <token name="@READING@"><![CDATA[
        --modification $reading.modification
        $reading.merge_strands
        #if $reading.format
            --format $reading.format
        #end if
    ]]></token>
    <token name="@CALLS_HELP@">Methylation calls may come from Bismark (coverage or cytosine report), MethylDackel, modkit, ENCODE, CGmap, methylpy,
methylKit or BSMAP, or be a bedGraph or bigWig of levels. They need not be sorted.</token>

    <xml name="seed" tokens="help">
        <param argument="--seed" type="integer" min="0" value="1" label="Random seed" help="@HELP@"/>
    </xml>
    <xml name="figure_format" token_help="">
        <param argument="--figure-format" type="select" display="radio" label="Figure format" help="@HELP@">
            <option value="png" selected="true">PNG, to look at</option>
            <option value="pdf">PDF, to edit or publish</option>
        </param>
    </xml>

    <xml name="table" tokens="name,file,label,columns">
        <data name="@NAME@" format="tabular" from_work_dir="@FILE@" label="${tool.name} on ${on_string}: @LABEL@">
            <yield/>
            <actions>
                <action type="metadata" name="column_names" default="@COLUMNS@"/>
            </actions>
        </data>
    </xml>
    <xml name="figure" tokens="name,label">
        <data name="@NAME@" format="png" from_work_dir="@NAME@" label="${tool.name} on ${on_string}: @LABEL@">
            <yield/>
            <change_format>
                <when input="figure_format" value="pdf" format="pdf"/>
            </change_format>
        </data>
    </xml>

    <xml name="is_png" tokens="name">
        <output name="@NAME@" ftype="png">
            <assert_contents>
                <has_image_width min="600"/>
                <has_size min="15000"/>
            </assert_contents>
        </output>
    </xml>
    <xml name="is_pdf" tokens="name">
        <output name="@NAME@" ftype="pdf">
            <assert_contents>
                <has_size min="8000"/>
            </assert_contents>
        </output>
    </xml>
    <xml name="says" tokens="text">
        <assert_stderr>
            <has_text text="@TEXT@"/>
            <yield/>
            <not_has_text text="Traceback"/>
        </assert_stderr>
    </xml>

    <xml name="cite_notos">
        <citations>
            <citation type="doi">10.1186/s12859-018-2115-4</citation>
        </citations>
    </xml>
    <xml name="cite_compare">
        <citations>
            <citation type="doi">10.1186/s12864-015-1604-3</citation>
        </citations>
    </xml>
    <xml name="cite_signal">
        <citations>
            <citation type="doi">10.1371/journal.pone.0150427</citation>
        </citations>
    </xml>
</macros>
