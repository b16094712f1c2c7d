class: GalaxyWorkflow
label: Methylation across a boundary
doc: >-
  This workflow runs Boundary matrix and COMPARE, to measure one sample's step in methylation across a kind of
  boundary, such as from intron to exon.
license: MIT
release: "0.2"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Methylation calls:
    type: data
    doc: One sample's calls for each cytosine, from Bismark, MethylDackel, modkit or another caller.
    position: {left: 0, top: 0}
  Annotation:
    type: data
    doc: Genes as GFF3, GTF or BED12, or regions as BED, for the same version of the genome.
    position: {left: 0, top: 100}
  Boundary:
    type: string
    default: intron-exon
    restrictOnConnections: true
    doc: The kind of boundary.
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
  Bases on each side:
    type: int
    default: 100
    doc: Exons, introns and islands that are shorter than this are left out.
    position: {left: 0, top: 500}
  Bases in each column:
    type: int
    default: 1
    doc: Wider columns give a smaller matrix. It must divide the bases on each side.
    position: {left: 0, top: 600}
  Sample name:
    type: string
    optional: true
    doc: Optional. For the tables and the figure, in place of the dataset's name.
    position: {left: 0, top: 700}
outputs:
  Conclusion: {outputSource: COMPARE/conclusion}
  Figure: {outputSource: COMPARE/figure}
  Summary: {outputSource: COMPARE/summary}
  Matrix: {outputSource: Boundary matrix/matrix}
  Notes: {outputSource: Boundary matrix/notes}
steps:
  Boundary matrix:
    doc: The methylation levels around each boundary.
    tool_id: cpgkit_matrix
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 100}
    state:
      calls: {$link: Methylation calls}
      separate: false
      sample_name: {$link: Sample name}
      annotation: {$link: Annotation}
      boundary: {$link: Boundary}
      feature: null
      flank: {$link: Bases on each side}
      bin_size: {$link: Bases in each column}
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      reading:
        min_coverage: 3
        pool_unlike: false
        modification: 5mC
        merge_strands: false
        level_unit: null
        format: null
        formats: []
  COMPARE:
    doc: The naive step, and two corrected ones.
    tool_id: cpgkit_compare
    tool_version: 0.2.0+galaxy0
    position: {left: 600, top: 100}
    state:
      matrix: {$link: Boundary matrix/matrix}
      sample_name: null
      conditions: {control: null, treatment: null, control_name: null, treatment_name: null}
      upstream_name: null
      downstream_name: null
      extra_outputs: null
      figure_format: png
      foreign: {sample: null, group: null, boundary: null, percent: false, zeros_are_levels: false}
      advanced: {completion: pooled, block_size: null, min_values: 10, permutations: 10, conf_level: 0.95, seed: 1}
report:
  markdown: |
    # Methylation across a boundary

    ```galaxy
    history_dataset_display(output="Conclusion")
    ```

    The **step** is the level after the boundary less the level before it. Methylated regions have lost CpGs unevenly,
    so a plain average can show a step that no single region has. That part is the **artefact**.

    - **permuted**: each region's values shuffled across both sides. A step here comes from missing sites alone.
    - **naive**: the plain mean at each position.
    - **compare**: the mean after the missing levels have been inferred.
    - **paired**: each region's two sides against each other.

    Trust a step that *compare* and *paired* both show.

    ```galaxy
    history_dataset_as_image(output="Figure")
    ```

    ## Full results

    ```galaxy
    history_dataset_link(output="Summary", label="The step by each method, with its interval and p-value")
    ```

    ```galaxy
    history_dataset_link(output="Notes", label="What was read and left out")
    ```
