class: GalaxyWorkflow
label: Differentially methylated positions
doc: >-
  This workflow runs Methylation divergence, gofReport and Find DMPs, to find the cytosines at which each individual
  differs from a reference.
license: MIT
release: "0.2"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Reference:
    type: collection
    collection_type: list
    doc: Methylation calls of one or more untreated individuals that are not among the controls. They are pooled.
    position: {left: 0, top: 0}
  Controls:
    type: collection
    collection_type: list
    doc: Methylation calls of each control.
    position: {left: 0, top: 100}
  Treatments:
    type: collection
    collection_type: list
    doc: Methylation calls of each treated sample. No name may also be a control's.
    position: {left: 0, top: 200}
  Genes:
    type: data
    optional: true
    doc: Optional. GFF3, GTF or BED, for a table of genes.
    position: {left: 0, top: 300}
  Context:
    type: string
    default: CG
    restrictOnConnections: true
    doc: CG for animals. Plants also methylate CHG and CHH.
    position: {left: 0, top: 400}
  Genome:
    type: data
    optional: true
    format: [fasta, fasta.gz]
    doc: Optional. It gives each cytosine's context where the calls do not, as in Bismark's coverage files.
    position: {left: 0, top: 500}
  Smallest change:
    type: float
    default: 0.0
    doc: 'From 0 to 1: 0.1 asks for a change of 10 percentage points.'
    position: {left: 0, top: 600}
  False discovery rate:
    type: float
    default: 0.05
    doc: The share of the findings that may be false.
    position: {left: 0, top: 700}
outputs:
  Conclusion: {outputSource: Find DMPs/conclusion}
  Figure: {outputSource: Find DMPs/figure}
  Summary: {outputSource: Find DMPs/summary}
  DMPs: {outputSource: Find DMPs/dmps}
  DMP track: {outputSource: Find DMPs/track}
  DMPs in genes: {outputSource: Find DMPs/genes}
  Models: {outputSource: gofReport/models}
  Model report: {outputSource: gofReport/report}
  Model figure: {outputSource: gofReport/figure}
steps:
  Divergence of controls:
    doc: Each control against the reference.
    tool_id: cpgkit_divergence
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 0}
    state:
      reference: {$link: Reference}
      sample: {$link: Controls}
      sample_name: null
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      reading: {modification: 5mC, merge_strands: false, level_unit: null, format: null, formats: []}
      advanced: {pool: sum, min_coverage: 4, min_methylated: 4, percentile: 0.9999, plain_levels: false}
    out:
      notes: {rename: Notes on controls}
  Divergence of treatments:
    doc: Each treated sample against the reference.
    tool_id: cpgkit_divergence
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 350}
    state:
      reference: {$link: Reference}
      sample: {$link: Treatments}
      sample_name: null
      context: {$link: Context}
      genome:
        origin: history
        fasta: {$link: Genome}
      reading: {modification: 5mC, merge_strands: false, level_unit: null, format: null, formats: []}
      advanced: {pool: sum, min_coverage: 4, min_methylated: 4, percentile: 0.9999, plain_levels: false}
    out:
      notes: {rename: Notes on treatments}
  All samples:
    doc: Both groups in one collection. It stops if two samples share a name.
    tool_id: __MERGE_COLLECTION__
    tool_version: 1.0.0
    position: {left: 600, top: 0}
    state:
      inputs:
        - input: {$link: Divergence of controls/divergences}
        - input: {$link: Divergence of treatments/divergences}
      advanced:
        conflict: {duplicate_options: fail}
    out:
      output: {hide: true}
  gofReport:
    doc: The best noise model for each sample.
    tool_id: cpgkit_gof
    tool_version: 0.2.0+galaxy0
    position: {left: 900, top: 0}
    state:
      samples: {$link: All samples/output}
      naming: []
      method: least-squares
      figure_format: png
      source: {column: null, absolute: false}
      advanced:
        model: [Weibull2P, Weibull3P, Gamma2P, Gamma3P, GGamma3P, GGamma4P]
        r_cv: false
        alt_models: false
        npoints: null
        min_scale: 1.0e-05
        min_mu: 0.001
        mu_rel_err: 0.89
        seed: 1
  Find DMPs:
    doc: The positions that pass in each sample.
    tool_id: cpgkit_dmp
    tool_version: 0.2.0+galaxy0
    position: {left: 1200, top: 150}
    state:
      design:
        kind: groups
        control: {$link: Divergence of controls/divergences}
        treatment: {$link: Divergence of treatments/divergences}
        samples: null
      naming: []
      models: {$link: gofReport/models}
      annotation: {$link: Genes}
      rule: fdr
      fdr: {$link: False discovery rate}
      tv_cut: {$link: Smallest change}
      extra_outputs: [track]
      figure_format: png
      advanced: {significance: 0.05, model: best, column: null}
report:
  markdown: |
    # Differentially methylated positions

    ```galaxy
    history_dataset_display(output="Conclusion")
    ```

    - A **DMP** is a cytosine at which one individual differs from the reference by more than chance and the variation
      between individuals explain.
    - The **false discovery rate** is the share of a sample's DMPs that may be false.
    - The controls' counts show how many to expect without any treatment.

    ```galaxy
    history_dataset_as_image(output="Figure")
    ```

    ## The noise models

    A **divergence** is a site's distance from the reference. In a control, the model's line should follow the data's
    tail. In a treatment, data far above the line are the signal. This figure shows the first 12 samples.

    ```galaxy
    history_dataset_as_image(output="Model figure")
    ```

    ## Full results

    ```galaxy
    history_dataset_link(output="DMPs", label="Every DMP")
    ```

    ```galaxy
    history_dataset_link(output="Summary", label="Each sample's numbers of DMPs")
    ```

    ```galaxy
    history_dataset_link(output="Model report", label="Each sample's best model")
    ```

    The track, and the table of genes if you gave any, are among this run's outputs.
