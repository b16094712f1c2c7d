class: GalaxyWorkflow
label: Differentially methylated regions
doc: >-
  This workflow runs Differential methylation on two groups of samples, to find the regions, sites and genes that a
  treatment changed.
license: MIT
release: "0.2"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Controls:
    type: collection
    collection_type: list
    doc: Methylation calls of each control, from Bismark, MethylDackel, modkit or another caller.
    position: {left: 0, top: 0}
  Treatments:
    type: collection
    collection_type: list
    doc: Methylation calls of each treated sample.
    position: {left: 0, top: 100}
  Genes:
    type: data
    optional: true
    doc: Optional. GFF3, GTF or BED, for a table of genes.
    position: {left: 0, top: 200}
  Context:
    type: string
    default: CG
    restrictOnConnections: true
    doc: CG for animals. Plants also methylate CHG and CHH.
    position: {left: 0, top: 300}
  Genome:
    type: data
    optional: true
    format: [fasta, fasta.gz]
    doc: Optional. It gives each cytosine's context where the calls do not, as in Bismark's coverage files.
    position: {left: 0, top: 400}
  Smallest change:
    type: float
    default: 0.0
    doc: 'From 0 to 1: 0.1 asks for a change of 10 percentage points.'
    position: {left: 0, top: 500}
  False discovery rate:
    type: float
    default: 0.05
    doc: The share of the findings that may be false.
    position: {left: 0, top: 600}
  Sequences to leave out:
    type: string
    optional: true
    doc: Optional. Spike-ins and organelles, such as lambda, chrM. Separate them with commas.
    position: {left: 0, top: 700}
outputs:
  Conclusion: {outputSource: Differential methylation/conclusion}
  Figure: {outputSource: Differential methylation/figure}
  Regions: {outputSource: Differential methylation/regions}
  Region track: {outputSource: Differential methylation/track}
  Sites: {outputSource: Differential methylation/sites}
  Ranked genes: {outputSource: Differential methylation/genes}
  Samples: {outputSource: Differential methylation/sample_table}
  Notes: {outputSource: Differential methylation/notes}
steps:
  Differential methylation:
    doc: The test between the groups.
    tool_id: cpgkit_diff
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 100}
    state:
      design:
        kind: groups
        control: {$link: Controls}
        treatment: {$link: Treatments}
        paired: false
      naming: []
      annotation: {$link: Genes}
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      fdr: {$link: False discovery rate}
      min_difference: {$link: Smallest change}
      extra_outputs: [track]
      figure_format: png
      leave_out:
        exclude_sequences: {$link: Sequences to leave out}
        exclude_positions: null
      reading: {modification: 5mC, merge_strands: false, level_unit: null, format: null, formats: []}
      advanced: {feature: null, promoter_length: 1000, max_gap: 500, seed: 1}
report:
  markdown: |
    # Differentially methylated regions

    ```galaxy
    history_dataset_display(output="Conclusion")
    ```

    - A **site** is one cytosine, and a **region** a run of neighbouring sites that changed together.
    - A **level** is the share of reads that are methylated. A **difference** is the treatments' level less the
      controls'.
    - The **false discovery rate** is the share of the findings that may be false. A finding's **q-value** is the
      lowest rate at which it passes.
    - In the **PCA**, samples that are alike lie close together. Check any that lies among the other group.

    ```galaxy
    history_dataset_as_image(output="Figure")
    ```

    ## Full results

    ```galaxy
    history_dataset_link(output="Regions", label="The regions that differ")
    ```

    ```galaxy
    history_dataset_link(output="Sites", label="The sites that differ")
    ```

    ```galaxy
    history_dataset_link(output="Samples", label="Each sample's depth and level")
    ```

    ```galaxy
    history_dataset_link(output="Notes", label="What was read and left out")
    ```

    The track, and the ranked genes if you gave any, are among this run's outputs.
