<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">24.2</token>

    <xml name="edam" tokens="operation">
        <edam_topics>
            <edam_topic>topic_3295</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
            <yield/>
        </edam_operations>
    </xml>
    <!-- The one place where versions are pinned. `make lock` carries them to the other files. -->
    <xml name="requirements">
        <requirements>
            <requirement type="package" version="3.11">python</requirement>
            <requirement type="package" version="3.11.2">matplotlib-base</requirement>
            <requirement type="package" version="2.4.6">numpy</requirement>
            <requirement type="package" version="1.44.2">polars</requirement>
            <requirement type="package" version="6.14.2">pypdf</requirement>
            <requirement type="package" version="0.24.1">pysam</requirement>
            <requirement type="package" version="1.8.0">python-isal</requirement>
            <requirement type="package" version="1.17.1">scipy</requirement>
            <requirement type="package" version="2.1.0">xopen</requirement>
            <requirement type="package" version="2.004">font-ttf-noto-cjk</requirement>
        </requirements>
        <!-- What Pulsar stages: the wrappers, and the scripts with the package. Galaxy leaves test-data out. -->
        <required_files>
            <include type="glob" path="*"/>
            <exclude type="glob" path="*.pyc"/>
        </required_files>
        <code file="scripts/form_checks.py"/>
        <version_command><![CDATA[python '$__tool_directory__/scripts/CpGoe.py' --version]]></version_command>
    </xml>

    <!-- The job. Functions take fields by name, as in "design.control", and pass over those that the form hides. -->

    <token name="@FUNCTIONS@"><![CDATA[#slurp
#def within($value)
    #if isinstance($value, (list, dict))
        #return [found for item in ($value.values() if isinstance($value, dict) else $value) for found in $within(item)]
    #end if
    #return [$value] if $value and hasattr($value, "element_identifier") else []
#end def
#def datasets($fields)
    #return $within([$getVar(field, None) for field in $fields.split()])
#end def
#def typed($field)
    #return $getVar($field + ".value", None) or ""
#end def
#def title($dataset)
    ## Outside a collection, Galaxy would turn a name's accents into other letters.
    #return getattr($dataset.element_identifier, "unsanitized", $dataset.element_identifier)
#end def
#def names($fields)
    #set $given = {entry["dataset"].dataset_id: entry["sample_name"].value for entry in $getVar("naming", [])}
    #return [given.get(dataset.dataset_id) or $title(dataset) for dataset in $datasets($fields)]
#end def
#def subject($fields)
    #set $all = $names($fields)
    #return $typed("sample_name") or (" and ".join($all) if len($all) < 3 else "%s and %d more" % ($all[0], len($all) - 1))
#end def
]]></token>
    <token name="@START@"><![CDATA[@FUNCTIONS@
#def files($flag, $field)
    #if $datasets($field)
        $flag ${" ".join("'%s'" % dataset for dataset in $datasets($field))}
    #end if
#end def
#def optional($flag, $field)
    #if str($getVar($field, "")) not in ("", "None")
        $flag '$getVar($field)'
    #end if
#end def
## A job's home is empty, so without this list of its own fonts Matplotlib would read every font anew.
cp '$__tool_directory__'/scripts/fontlist-*.json . && MPLCONFIGDIR=.
    ]]></token>
    <token name="@JOB@">--galaxy '$job' --threads "\${GALAXY_SLOTS:-1}"</token>
    <!-- Names and typed text travel as JSON, where no shell sees them. cpgkit.cli.galaxy reads it. -->
    <xml name="job" tokens="wrapper,datasets,options">
        <configfiles>
            <configfile name="job"><![CDATA[@FUNCTIONS@
#import json
#def each($flag, $texts)
    #return [[flag, text.strip()] for text in $texts]
#end def
#def one($flag, $field)
    #return $each($flag, [$typed($field)])
#end def
#def listed($flag, $field)
    #return $each($flag, $typed($field).split(","))
#end def
#set $titles = {str(dataset): $title(dataset) for dataset in $datasets("@DATASETS@")}
${json.dumps({"wrapper": "%s/@WRAPPER@" % $__tool_directory__, "names": $titles, "options": @OPTIONS@})}
]]></configfile>
        </configfiles>
    </xml>

    <!-- Fields. One that takes several datasets is optional="true" min="1": Galaxy fills a required one with the
         latest dataset, and the user's choice would be added to that. -->

    <token name="@TABLE_FORMATS@">tabular,tabular.gz,tsv,csv,txt</token>
    <token name="@CALLS_FORMATS@">@TABLE_FORMATS@,bigwig,bgzip</token>
    <!-- Galaxy takes a BED with a track line for tabular, and a GFF with bare ids for txt. -->
    <token name="@ANNOTATION_FORMATS@">gff3,gff3.gz,gtf,gtf.gz,gff,bed,interval,tabular,tabular.gz,txt</token>
    <xml name="allowed_text">
        <validator type="regex" message="Use letters, digits, spaces and common punctuation.">[\w .,:;'’′"()\[\]/|+*=%#&amp;@°±&lt;&gt;?!-]*\Z</validator>
    </xml>
    <xml name="text" tokens="argument,label" token_help="">
        <param argument="@ARGUMENT@" type="text" optional="true" label="@LABEL@" help="@HELP@">
            <expand macro="allowed_text"/>
        </param>
    </xml>
    <xml name="sample_name" token_help="For the outputs' names, tables and figures. Leave it empty for the dataset's name, and when you run a collection.">
        <param name="sample_name" argument="--name" type="text" optional="true" label="Sample name" help="@HELP@">
            <expand macro="allowed_text"/>
        </param>
    </xml>
    <xml name="naming" tokens="format">
        <repeat name="naming" title="Sample name" help="A sample takes its dataset's name, unless you give it another here.">
            <param name="dataset" type="data" format="@FORMAT@" label="Dataset"/>
            <expand macro="sample_name" help=""/>
        </repeat>
    </xml>
    <xml name="annotation" tokens="help" token_optional="false">
        <param argument="--annotation" type="data" format="@ANNOTATION_FORMATS@" optional="@OPTIONAL@" label="Annotation" help="@HELP@"/>
    </xml>
    <xml name="built_in_genome">
        <param name="build" type="select" label="Genome">
            <options from_data_table="all_fasta">
                <filter type="sort_by" column="2"/>
            </options>
            <validator type="no_options" message="This server has no built-in genome. Upload one to your history."/>
        </param>
    </xml>
    <xml name="seed" tokens="help">
        <param argument="--seed" type="integer" min="0" value="1" label="Random seed" help="@HELP@"/>
    </xml>
    <xml name="fdr">
        <param argument="--fdr" type="float" value="0.05" label="False discovery rate" help="The share of the findings that may be false: 0.05 is 5%.">
            <expand macro="is_a_share"/>
        </param>
    </xml>
    <xml name="is_a_share">
        <validator type="in_range" min="0" max="1" exclude_min="true" exclude_max="true" message="Give a share between 0 and 1, such as 0.05 for 5%."/>
    </xml>
    <xml name="is_a_change">
        <validator type="in_range" min="0" max="1" exclude_max="true" message="Give a share below 1, such as 0.3 for 30 percentage points."/>
    </xml>
    <xml name="figure_format" token_help="">
        <param argument="--figure-format" type="select" display="radio" label="Figure format" help="@HELP@">
            <option value="png" selected="true">PNG, to look at</option>
            <option value="pdf">PDF, to edit or publish</option>
        </param>
    </xml>

    <!-- Reading methylation calls. -->

    <xml name="context" token_cg="true" token_all="false" token_help="Plants also methylate CHG and CHH.">
        <param argument="--context" type="select" label="Context" help="@HELP@">
            <option value="CG" selected="@CG@">CG</option>
            <option value="CHG">CHG</option>
            <option value="CHH">CHH</option>
            <option value="all" selected="@ALL@">All</option>
        </param>
        <conditional name="genome">
            <param name="origin" type="select" label="Where is the genome?">
                <option value="history" selected="true">In my history, or I have none</option>
                <option value="cached">Built into this server</option>
            </param>
            <when value="history">
                <param name="fasta" argument="--genome" type="data" format="fasta,fasta.gz" optional="true" label="Genome" help="The one that the reads were aligned to. It gives each cytosine's context and strand where the calls do not, as in Bismark's coverage files, and reveals calls made on another assembly."/>
            </when>
            <when value="cached">
                <expand macro="built_in_genome"/>
            </when>
        </conditional>
    </xml>
    <xml name="samples_or_groups">
        <conditional name="design">
            <param name="kind" type="select" label="Are the samples in groups?">
                <option value="samples" selected="true">No</option>
                <option value="groups">Yes, such as replicates of each condition</option>
            </param>
            <when value="samples">
                <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Methylation calls" help="Choose a file for each sample, as from Bismark or modkit, or a collection."/>
            </when>
            <when value="groups">
                <repeat name="groups" title="Group" min="1" default="2">
                    <param argument="--group" type="text" optional="false" label="Name of the group">
                        <expand macro="allowed_text"/>
                        <validator type="empty_field"/>
                    </param>
                    <param argument="--calls" type="data" format="@CALLS_FORMATS@" multiple="true" optional="true" min="1" label="Methylation calls" help="Choose a file for each sample, or a collection."/>
                </repeat>
            </when>
        </conditional>
        <expand macro="naming" format="@CALLS_FORMATS@"/>
    </xml>
    <token name="@NAMES_AND_GROUPS@">$each('--name', $names('design')) + $each('--group', [entry['group'].value for entry in $getVar('design.groups', []) for _ in entry['calls']])</token>
    <xml name="call_formats">
        <option value="bismark-coverage">Bismark coverage</option>
        <option value="bismark-merged">Bismark coverage of merged CpGs</option>
        <option value="methyldackel">MethylDackel bedGraph, or zero-based Bismark coverage</option>
        <option value="cytosine-report">Bismark cytosine report</option>
        <option value="bedmethyl">bedMethyl (modkit, ENCODE)</option>
        <option value="cgmap">CGmap</option>
        <option value="atcgmap">ATCGmap</option>
        <option value="allc">methylpy allc</option>
        <option value="methylkit">methylKit</option>
        <option value="bsmap">BSMAP methratio</option>
        <option value="biscuit">BED of levels and depths (BISCUIT, modkit)</option>
        <option value="dnmtools">dnmtools counts</option>
        <option value="pacbio">PacBio pb-CpG-tools</option>
        <option value="nanopolish">nanopolish frequencies</option>
        <option value="dss">DSS</option>
        <option value="methylit">Methyl-IT counts</option>
        <option value="table">A table with named columns</option>
        <option value="bedgraph">bedGraph of levels</option>
        <option value="bigwig">bigWig of levels</option>
    </xml>
    <xml name="min_coverage">
        <param argument="--min-coverage" type="integer" min="1" value="3" label="Fewest reads at a cytosine"/>
    </xml>
    <xml name="level_unit">
        <param argument="--level-unit" type="select" optional="true" label="Unit of the levels" help="It is told from the values. Choose one only if a message asks you to.">
            <option value="fraction">Fractions, from 0 to 1</option>
            <option value="percent">Percentages</option>
        </param>
    </xml>
    <xml name="reading">
        <section name="reading" title="How the calls are read" expanded="false">
            <yield/>
            <param argument="--modification" type="select" label="Modification" help="For files that name it, such as modkit's.">
                <option value="5mC" selected="true">5mC</option>
                <option value="5hmC">5hmC</option>
                <option value="4mC">4mC</option>
                <option value="6mA">6mA</option>
            </param>
            <param argument="--merge-strands" type="boolean" truevalue="--merge-strands" falsevalue="" checked="false" label="Merge the strands" help="Adds up the reads of the two cytosines in each CG or CHG."/>
            <expand macro="level_unit"/>
            <param argument="--format" type="select" optional="true" label="File format" help="It is told from the content. Choose one only if a message asks you to.">
                <expand macro="call_formats"/>
            </param>
            <repeat name="formats" title="Format of a single file">
                <param name="dataset" type="data" format="@CALLS_FORMATS@" label="Dataset"/>
                <param name="format" type="select" label="Its format">
                    <expand macro="call_formats"/>
                </param>
            </repeat>
        </section>
    </xml>
    <token name="@READING@"><![CDATA[
        --context $context
        $files("--genome", "genome.fasta")
        $optional("--genome", "genome.build.fields.path")
        --modification $reading.modification
        $reading.merge_strands
        $optional("--level-unit", "reading.level_unit")
        $optional("--format", "reading.format")
        #for $entry in $reading.formats
            --format '$entry.dataset=$entry.format'
        #end for
    ]]></token>
    <token name="@CALLS_HELP@">Methylation calls may come from Bismark, MethylDackel, modkit, PacBio, nanopolish, BISCUIT, dnmtools, methylpy,
methylKit, BSMAP, CGmapTools, DSS or Methyl-IT. Their format is told from the content, and they need not be sorted.</token>

    <!-- Outputs. Each wrapper's @SUBJECT@ names the samples. Galaxy lists the last output first, so the main ones come
         last. A table's header is its first line only: with column_names as well, reports would show it twice. -->

    <xml name="output" tokens="name,file,label" token_format="tabular">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="@FILE@" label="@FUNCTIONS@@LABEL@: @SUBJECT@">
            <yield/>
        </data>
    </xml>
    <xml name="further" tokens="name,file,label" token_format="tabular">
        <expand macro="output" name="@NAME@" file="@FILE@" label="@LABEL@" format="@FORMAT@">
            <filter>extra_outputs and "@NAME@" in extra_outputs</filter>
        </expand>
    </xml>
    <xml name="notes" tokens="command">
        <expand macro="output" name="notes" file="@COMMAND@_notes.tsv" label="Notes of ${tool.name}"/>
    </xml>
    <xml name="conclusion">
        <expand macro="output" name="conclusion" file="answer.txt" format="txt" label="Conclusion of ${tool.name}"/>
    </xml>
    <xml name="figure" tokens="name,label">
        <data name="@NAME@" format="png" from_work_dir="@NAME@" label="@FUNCTIONS@@LABEL@: @SUBJECT@">
            <yield/>
            <change_format>
                <when input="figure_format" value="pdf" format="pdf"/>
            </change_format>
        </data>
    </xml>
    <xml name="built_in_dbkey" token_genome="genome">
        <actions>
            <conditional name="@GENOME@.origin">
                <when value="cached">
                    <action type="metadata" name="dbkey">
                        <option type="from_data_table" name="all_fasta" column="1" offset="0">
                            <filter type="param_value" ref="@GENOME@.build" column="0"/>
                        </option>
                    </action>
                </when>
            </conditional>
        </actions>
    </xml>
    <token name="@NOTES_HELP@">The **notes** list what was read, what was assumed, and how much was left out and why.</token>

    <!-- Tests. -->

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
    <xml name="has_row" tokens="name,row" token_ftype="tabular">
        <output name="@NAME@" ftype="@FTYPE@">
            <assert_contents>
                <has_line_matching expression="@ROW@"/>
                <yield/>
            </assert_contents>
        </output>
    </xml>
    <!-- The history shows about 100 characters of a job's text. -->
    <xml name="answers" tokens="opening">
        <assert_stdout>
            <has_text_matching expression="\A.{0,100}@OPENING@"/>
        </assert_stdout>
        <assert_stderr>
            <has_text_matching expression="\S" negate="true"/>
        </assert_stderr>
    </xml>
    <xml name="refuses" tokens="opening">
        <assert_stderr>
            <has_text_matching expression="\n.{0,100}@OPENING@"/>
            <has_text_matching expression="Traceback|--\w|cpgkit|datasets?[/_]" negate="true"/>
        </assert_stderr>
    </xml>

    <xml name="cite" tokens="doi">
        <citations>
            <citation type="doi">@DOI@</citation>
            <yield/>
        </citations>
    </xml>
    <token name="@NOTOS@">10.1186/s12859-018-2115-4</token>
    <token name="@COMPARE@">10.1186/s12864-015-1604-3</token>
    <token name="@SIGNAL@">10.1371/journal.pone.0150427</token>
</macros>
