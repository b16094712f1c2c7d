<tool id="cpgkit_cpgoe" name="CpGoe" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>CpG observed/expected ratios of sequences or genes (Notos)</description>
    <macros>
        <import>macros.xml</import>
        <token name="@SUBJECT@">${subject("source.fasta source.genome.fasta") or $source.genome.build}</token>
        <xml name="genome">
            <conditional name="genome">
                <param name="origin" type="select" label="Where is the genome?">
                    <option value="history" selected="true">In my history</option>
                    <option value="cached">Built into this server</option>
                </param>
                <when value="history">
                    <param argument="--fasta" type="data" format="fasta,fasta.gz" label="Genome"/>
                </when>
                <when value="cached">
                    <expand macro="built_in_genome"/>
                </when>
            </conditional>
        </xml>
        <token name="@PART@">${{"repeats": "repeat ", "features": "%s " % ($typed("source.part.feature") or $typed("source.part.kind"))}.get(str($source.measure), "").replace("automatic ", "")}</token>
        <token name="@MOTIFS@">${",".join(filter(None, [$context and str($context), $typed("advanced.motifs")])) or "CpG"}</token>
    </macros>
    <expand macro="edam" operation="operation_0236"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        @START@
        python '$__tool_directory__/scripts/CpGoe.py' @JOB@
        $files("--fasta", "source.fasta source.genome.fasta")
        $optional("--fasta", "source.genome.build.fields.path")
        #if $source.measure == "features"
            --annotation '$source.annotation'
            #if $source.part.kind not in ("automatic", "other")
                --feature $source.part.kind
            #end if
            $optional("--promoter-length", "source.part.promoter_length")
            $source.all_isoforms
        #elif $source.measure == "repeats"
            --repeats
        #end if
        $optional("--window", "source.window")
        $optional("--step", "source.step")
        $optional("--context", "context")
        $optional("--context", "advanced.motifs")
        --algorithm $advanced.algorithm
        --min-length $advanced.min_length
        $advanced.detailed
        $advanced.shuffle
        --seed $advanced.seed
        $advanced.verbose
        #if $source.measure != "windows"
            --header
        #end if
        --output ratios.tsv
        --notes cpgoe_notes.tsv
    ]]></command>
    <expand macro="job" wrapper="CpGoe.xml" datasets="source" options="$each('--name', [$subject('source.fasta source.genome.fasta') or str($source.genome.build)]) + $one('--feature', 'source.part.feature')"/>
    <inputs>
        <conditional name="source">
            <param name="measure" type="select" label="What should get a ratio?">
                <option value="sequences" selected="true">Each sequence of a FASTA file (transcripts, coding sequences, ESTs)</option>
                <option value="features">Genes or other features of an annotated genome</option>
                <option value="repeats">Soft-masked (lower-case) repeats of a genome</option>
                <option value="windows">Windows along a genome, as a track for a genome browser</option>
            </param>
            <when value="sequences">
                <param argument="--fasta" type="data" format="fasta,fasta.gz" label="Sequences" help="DNA or RNA of one species. For a methylation call, give a few thousand genes, and one isoform of each if you can."/>
            </when>
            <when value="features">
                <expand macro="genome"/>
                <expand macro="annotation" help="GFF3, GTF or BED, for the same version of the genome."/>
                <conditional name="part">
                    <param name="kind" argument="--feature" type="select" label="Part of each gene">
                        <option value="automatic" selected="true">Coding sequences if there are any, or else the annotation's other features</option>
                        <option value="cds">Coding sequences, spliced</option>
                        <option value="transcript">Transcripts, spliced</option>
                        <option value="gene">Whole genes, with their introns</option>
                        <option value="intron">Introns</option>
                        <option value="promoter">Promoters</option>
                        <option value="region">Regions of a BED file</option>
                        <option value="other">Another type of feature</option>
                    </param>
                    <when value="automatic"/>
                    <when value="cds"/>
                    <when value="transcript"/>
                    <when value="gene"/>
                    <when value="intron"/>
                    <when value="promoter">
                        <param argument="--promoter-length" type="integer" min="1" max="10000000" value="1000" label="Promoter length" help="Bases upstream of the transcript's start."/>
                    </when>
                    <when value="region"/>
                    <when value="other">
                        <param argument="--feature" type="text" optional="false" label="Type of feature" help="As in the annotation's third column, such as exon or tRNA. Rows that share an ID are spliced.">
                            <expand macro="allowed_text"/>
                            <validator type="empty_field"/>
                        </param>
                    </when>
                </conditional>
                <param argument="--all-isoforms" type="boolean" truevalue="--all-isoforms" falsevalue="" checked="false" label="Keep every isoform" help="By default only each gene's longest is kept, because near-copies make false peaks."/>
            </when>
            <when value="repeats">
                <expand macro="genome"/>
            </when>
            <when value="windows">
                <expand macro="genome"/>
                <param argument="--window" type="integer" min="10" max="10000000" value="1000" label="Window width, in bases" help="A track holds one value a window, so choose one context below."/>
                <param argument="--step" type="integer" min="1" optional="true" label="Step between windows" help="Leave it empty for windows that do not overlap."/>
            </when>
        </conditional>
        <param argument="--context" type="select" multiple="true" optional="true" display="checkboxes" label="Context" help="Animals and plants methylate CpG. Some fungi also lose CpA. With none ticked and no other motif, CpG is used.">
            <option value="CpG" selected="true">CpG</option>
            <option value="CpA">CpA</option>
            <option value="CpC">CpC</option>
            <option value="CpT">CpT</option>
        </param>
        <expand macro="sample_name"/>
        <section name="advanced" title="Advanced settings" expanded="false">
            <param name="motifs" argument="--context" type="text" optional="true" label="Other motifs" help="Separate them with commas, as in CHG,GpC. IUPAC codes are allowed.">
                <validator type="regex" message="Use letters, commas and spaces only.">[A-Za-z, ]*\Z</validator>
            </param>
            <param argument="--algorithm" type="select" label="Formula" help="Only 1 and 2 give 1 on random DNA, so only they lead to a methylation call.">
                <option value="1" selected="true">1: CpG / (C * G) * L^2 / (L - 1)</option>
                <option value="2">2: CpG / (C * G) * L</option>
                <option value="3">3: (CpG / L) / ((C + G) / L)^2</option>
                <option value="4">4: CpG / ((C + G) / 2)^2</option>
            </param>
            <param argument="--min-length" type="integer" min="0" value="200" label="Shortest sequence, in bases" help="Shorter ones give noisy ratios, and are skipped."/>
            <param argument="--detailed" type="boolean" truevalue="--detailed" falsevalue="" checked="false" label="Add each sequence's length and counts"/>
            <param argument="--shuffle" type="boolean" truevalue="--shuffle" falsevalue="" checked="false" label="Add a shuffled control" help="Each sequence's ratio after its bases are shuffled. KDEanalysis draws these behind your data."/>
            <expand macro="seed" help="For the shuffle."/>
            <param argument="--verbose" type="boolean" truevalue="--verbose" falsevalue="" checked="false" label="Name each skipped sequence in the notes"/>
        </section>
    </inputs>
    <outputs>
        <expand macro="notes" command="cpgoe"/>
        <data name="ratios" format="tabular" from_work_dir="ratios.tsv" label="@FUNCTIONS@@SUBJECT@ @PART@@MOTIFS@ ratios">
            <filter>source["measure"] != "windows"</filter>
        </data>
        <data name="track" format="bedgraph" from_work_dir="ratios.tsv" label="@FUNCTIONS@@SUBJECT@ @MOTIFS@ ratios in windows">
            <filter>source["measure"] == "windows"</filter>
            <expand macro="built_in_dbkey" genome="source.genome"/>
        </data>
    </outputs>
    <tests>
        <!-- ACGT 10 times: 10 / (10 * 10) * 40 = 4 -->
        <test expect_num_outputs="2">
            <conditional name="source">
                <param name="fasta" value="known.fa"/>
            </conditional>
            <param name="context" value="CpG,CpT"/>
            <param name="sample_name" value="l'abeille 蜂"/>
            <section name="advanced">
                <param name="motifs" value="GpC, ApC"/>
                <param name="algorithm" value="2"/>
                <param name="min_length" value="20"/>
                <param name="detailed" value="true"/>
                <param name="shuffle" value="true"/>
                <param name="seed" value="7"/>
                <param name="verbose" value="true"/>
            </section>
            <expand macro="has_row" name="ratios" row="short\t40\t10\t0\t0\t10\t.*\t4(\.0+)?\t.*">
                <has_line_matching expression="#name\tlength\tCpG\tCpT\tGpC\tApC\t.*shuffled.*"/>
                <has_n_lines n="5"/>
            </expand>
            <expand macro="has_row" name="notes" row=".*biomart.*"/>
            <expand macro="answers" opening="l'abeille 蜂: .*4 sequences"/>
        </test>
        <!-- The genome has 600 genes, 891 transcripts and 600 repeats. -->
        <test expect_num_outputs="2">
            <conditional name="source">
                <param name="measure" value="features"/>
                <conditional name="genome">
                    <param name="fasta" value="genome.fa.gz"/>
                </conditional>
                <param name="annotation" value="genome.gff3.gz"/>
                <conditional name="part">
                    <param name="kind" value="promoter"/>
                    <param name="promoter_length" value="100"/>
                </conditional>
                <param name="all_isoforms" value="true"/>
            </conditional>
            <section name="advanced">
                <param name="min_length" value="100"/>
            </section>
            <expand macro="has_row" name="ratios" row="gene2\.2\t\d\.\d+">
                <has_n_lines n="892"/>
            </expand>
        </test>
        <test expect_num_outputs="2">
            <conditional name="source">
                <param name="measure" value="features"/>
                <conditional name="genome">
                    <param name="origin" value="cached"/>
                    <param name="build" value="simulated"/>
                </conditional>
                <param name="annotation" value="genome.gff3.gz"/>
                <conditional name="part">
                    <param name="kind" value="other"/>
                    <param name="feature" value="exon"/>
                </conditional>
            </conditional>
            <expand macro="has_row" name="ratios" row="chr1:151-409\t0\.\d+.*"/>
        </test>
        <test expect_num_outputs="2">
            <conditional name="source">
                <param name="measure" value="repeats"/>
                <conditional name="genome">
                    <param name="origin" value="cached"/>
                    <param name="build" value="simulated"/>
                </conditional>
            </conditional>
            <param name="context" value="CpA"/>
            <expand macro="has_row" name="ratios" row="chr1:1501-1969\t0\.[2-7]\d+">
                <has_n_lines n="601"/>
            </expand>
        </test>
        <test expect_num_outputs="2">
            <conditional name="source">
                <param name="measure" value="windows"/>
                <conditional name="genome">
                    <param name="origin" value="cached"/>
                    <param name="build" value="simulated"/>
                </conditional>
                <param name="window" value="2000"/>
                <param name="step" value="500"/>
            </conditional>
            <output name="track" ftype="bedgraph">
                <metadata name="dbkey" value="simulated"/>
                <assert_contents>
                    <has_line_matching expression="chr1\t750\t1250\t0\.\d+"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="source">
                <param name="fasta" value="protein.fa"/>
            </conditional>
            <expand macro="refuses" opening="this looks like protein"/>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Methylated cytosines tend to mutate to thymine, so DNA that is methylated in the germline slowly loses its CpGs.
CpGoe measures that loss: for each sequence, the number of CpGs *observed* over the number *expected* from its C and G
content (CpG o/e).

To learn whether a species methylates its DNA, give the result to **KDEanalysis**. That tool also takes a FASTA file
of transcripts directly.

**Input**

A FASTA file of DNA or RNA, plain or gzipped. Letter case, gaps and line breaks do not matter, and ambiguous bases such
as N are not counted. Empty and short sequences are skipped, and the **notes** count them.

With a genome and its annotation, CpGoe cuts out and splices the genes itself, each on its own strand. For several
species, give a collection: each keeps its name.

**Reading the result**

A table with each sequence's name and ratio. The columns after those are counts of codons, for KDEanalysis.

- About 1: as many CpGs as chance gives: no sign of methylation.
- Well below 0.75: CpGs have been lost: probably methylated.
- 0: the sequence has no CpG. KDEanalysis leaves it out.

One ratio is noisy. The distribution of thousands is informative. It reflects past methylation in the germline, not the
state of a tissue today.
    ]]></help>
    <expand macro="cite" doi="@NOTOS@"/>
</tool>
