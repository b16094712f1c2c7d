class: GalaxyWorkflow
label: Methylation levels and gene profile
doc: >-
  This workflow runs Methylation levels and Methylation profile, to show how methylated each sample is, whether
  replicates agree, and how methylation runs along genes.
license: MIT
release: "0.2"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Methylation calls:
    type: collection
    collection_type: list
    doc: Each sample's calls for each cytosine, from Bismark, MethylDackel, modkit or another caller.
    position: {left: 0, top: 0}
  Annotation:
    type: data
    doc: Genes as GFF3, GTF or BED12, for the same version of the genome.
    position: {left: 0, top: 100}
  Context:
    type: string
    default: all
    restrictOnConnections: true
    doc: All reports each context that the calls have.
    position: {left: 0, top: 200}
  Genome:
    type: data
    optional: true
    format: [fasta, fasta.gz]
    doc: Optional. It gives each cytosine's context where the calls do not, as in Bismark's coverage files.
    position: {left: 0, top: 300}
  Unmethylated control:
    type: string
    optional: true
    doc: Optional. A sequence whose level measures failed conversion. Lambda and the chloroplast are found without it.
    position: {left: 0, top: 400}
outputs:
  Conclusion: {outputSource: Methylation levels/conclusion}
  Levels figure: {outputSource: Methylation levels/figure}
  Sample levels: {outputSource: Methylation levels/sample_table}
  Feature levels: {outputSource: Methylation levels/features}
  Gene levels: {outputSource: Methylation levels/genes}
  Tracks: {outputSource: Methylation levels/tracks}
  Profile conclusion: {outputSource: Methylation profile/conclusion}
  Profile figure: {outputSource: Methylation profile/figure}
  Heat map: {outputSource: Methylation profile/heatmap}
  Profile: {outputSource: Methylation profile/curves}
  Notes: {outputSource: Methylation levels/notes}
steps:
  Methylation levels:
    doc: Each sample as a whole.
    tool_id: cpgkit_levels
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 0}
    state:
      design:
        kind: samples
        calls: {$link: Methylation calls}
      naming: []
      annotation: {$link: Annotation}
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      control_sequence: {$link: Unmethylated control}
      window: null
      extra_outputs: [tracks]
      figure_format: png
      parts: {feature: null, regions: null, promoter_length: 1000}
      reading:
        min_coverage: 3
        min_sites: 3
        modification: 5mC
        merge_strands: false
        level_unit: null
        format: null
        formats: []
  Methylation profile:
    doc: The genes, scaled to one length, with their flanks.
    tool_id: cpgkit_profile
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 550}
    state:
      design:
        kind: samples
        calls: {$link: Methylation calls}
      naming: []
      annotation: {$link: Annotation}
      feature: null
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      flank: 2000
      bin_size: 100
      body_bins: null
      full_flanks: false
      extra_outputs: null
      figure_format: png
      by_class: {classes: null, class_column: null}
      reading: {min_coverage: 3, modification: 5mC, merge_strands: false, level_unit: null, format: null, formats: []}
report:
  markdown: |
    # Methylation levels and gene profile

    ```galaxy
    history_dataset_display(output="Conclusion")
    ```

    - A **level** is the share of reads that are methylated, and **depth** the number of reads at a cytosine.
    - **CG, CHG and CHH** are a cytosine's contexts: the bases that follow it, where H is A, C or T.
    - **Non-conversion** is the level of DNA that has no methylation. It shows how much of any level is error.
    - In the **PCA**, samples that are alike lie close together.

    ```galaxy
    history_dataset_as_image(output="Levels figure")
    ```

    ## Along genes

    ```galaxy
    history_dataset_display(output="Profile conclusion")
    ```

    Each gene's **body** is scaled to one length, between **flanks** of fixed length. The **naive** curve is the plain
    mean. Methylated genes have lost CpGs and so count too little in it, which the **corrected** curve allows for.

    ```galaxy
    history_dataset_as_image(output="Profile figure")
    ```

    ```galaxy
    history_dataset_as_image(output="Heat map")
    ```

    ## Full results

    ```galaxy
    history_dataset_link(output="Sample levels", label="Each sample's level")
    ```

    ```galaxy
    history_dataset_link(output="Feature levels", label="The level of each part of the genome")
    ```

    ```galaxy
    history_dataset_link(output="Gene levels", label="Each gene's level")
    ```

    ```galaxy
    history_dataset_link(output="Profile", label="The curves along genes")
    ```

    ```galaxy
    history_dataset_link(output="Notes", label="What was read and left out")
    ```
