class: GalaxyWorkflow
label: Methylation across a boundary
doc: Measures the step in methylation across a kind of boundary, corrected for unevenly missing CpGs.
license: MIT
release: "0.1"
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
  Bases on each side:
    type: int
    default: 100
    doc: Exons, introns and islands that are shorter than this are left out.
    position: {left: 0, top: 300}
  Bases in each column:
    type: int
    default: 1
    doc: Raise it if the conclusion says that most positions have too few values.
    position: {left: 0, top: 400}
outputs:
  Matrix: {outputSource: Boundary matrix/matrix}
  Conclusion: {outputSource: COMPARE/conclusion}
  Summary: {outputSource: COMPARE/summary}
  Figure: {outputSource: COMPARE/figure}
steps:
  Boundary matrix:
    doc: The methylation levels around each boundary.
    tool_id: cpgkit_matrix
    tool_version: 0.1.0+galaxy0
    position: {left: 300, top: 100}
    state:
      calls: {$link: Methylation calls}
      annotation: {$link: Annotation}
      boundary: {$link: Boundary}
      flank: {$link: Bases on each side}
      bin_size: {$link: Bases in each column}
      context: CG
      reading: {min_coverage: 3, modification: 5mC, merge_strands: false, format: null}
    out:
      matrix: {rename: "#{calls}: matrix"}
  COMPARE:
    doc: The naive step, and two corrected ones.
    tool_id: cpgkit_compare
    tool_version: 0.1.0+galaxy0
    position: {left: 600, top: 100}
    state:
      matrix: {$link: Boundary matrix/matrix}
      upstream_name: upstream
      downstream_name: downstream
      extra_outputs: null
      figure_format: png
      foreign: {sample: null, group: null, boundary: null, percent: false}
      advanced: {block_size: null, min_values: 10, permutations: 10, conf_level: 0.95, seed: 1}
    out:
      conclusion: {rename: "#{matrix}, conclusion"}
      summary: {rename: "#{matrix}, summary"}
      figure: {rename: "#{matrix}, figure"}
report:
  markdown: |
    # Methylation across a boundary

    ```galaxy
    history_dataset_embedded(output="Conclusion")
    ```

    A step in panel a comes from missing sites alone, and biases the usual profile in panel b. Trust a step that
    panels c and d both show.

    ```galaxy
    history_dataset_as_image(output="Figure")
    ```

    ## The step by each method

    ```galaxy
    history_dataset_display(output="Summary")
    ```
