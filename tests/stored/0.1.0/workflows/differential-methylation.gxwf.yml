class: GalaxyWorkflow
label: Differentially methylated positions
doc: Models each sample's noise against a reference, and finds the positions where treatments differ by more.
license: MIT
release: "0.1"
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
    position: {left: 0, top: 150}
  Treatments:
    type: collection
    collection_type: list
    doc: Methylation calls of each treated sample. No name may also be a control's.
    position: {left: 0, top: 300}
outputs:
  Models: {outputSource: gofReport/models}
  Model report: {outputSource: gofReport/report}
  Model figure: {outputSource: gofReport/figure}
  DMPs: {outputSource: Find DMPs/dmps}
  DMP track: {outputSource: Find DMPs/track}
  Summary: {outputSource: Find DMPs/summary}
  Cut-point: {outputSource: Find DMPs/cutpoint}
  Cut-point figure: {outputSource: Find DMPs/figure}
steps:
  Divergence of controls:
    doc: Each control against the reference.
    tool_id: cpgkit_divergence
    tool_version: 0.1.0+galaxy0
    position: {left: 300, top: 0}
    state:
      reference: {$link: Reference}
      sample: {$link: Controls}
      context: CG
      reading: {modification: 5mC, merge_strands: false, format: null}
      advanced: {pool: sum, min_coverage: 4, min_methylated: 4, percentile: 0.9999, plain_levels: false}
    out:
      divergences: {rename: Divergences of controls}
  Divergence of treatments:
    doc: Each treated sample against the reference.
    tool_id: cpgkit_divergence
    tool_version: 0.1.0+galaxy0
    position: {left: 300, top: 250}
    state:
      reference: {$link: Reference}
      sample: {$link: Treatments}
      context: CG
      reading: {modification: 5mC, merge_strands: false, format: null}
      advanced: {pool: sum, min_coverage: 4, min_methylated: 4, percentile: 0.9999, plain_levels: false}
    out:
      divergences: {rename: Divergences of treatments}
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
    tool_version: 0.1.0+galaxy0
    position: {left: 900, top: 0}
    state:
      samples: {$link: All samples/output}
      method: least-squares
      figure_format: png
      source: {column: null, absolute: false}
      advanced:
        model: [Weibull2P, Weibull3P, Gamma2P, Gamma3P, GGamma3P, GGamma4P]
        r_cv: false
        alt_models: false
        npoints: null
        min_scale: 0.00001
        min_mu: 0.001
        mu_rel_err: 0.89
        seed: 1
    out:
      models: {rename: Models}
      report: {rename: Model report}
      figure: {rename: Model figure}
  Find DMPs:
    doc: The cut-point between the groups, and the positions above it.
    tool_id: cpgkit_dmp
    tool_version: 0.1.0+galaxy0
    position: {left: 1200, top: 150}
    state:
      design:
        kind: groups
        control: {$link: Divergence of controls/divergences}
        treatment: {$link: Divergence of treatments/divergences}
        samples: null
      models: {$link: gofReport/models}
      annotation: null
      tv_cut: null
      extra_outputs: [track]
      figure_format: png
      advanced: {significance: 0.05, model: best, column: null}
    out:
      dmps: {rename: DMPs}
      track: {rename: DMP track}
      summary: {rename: Summary}
      cutpoint: {rename: Cut-point}
      figure: {rename: Cut-point figure}
report:
  markdown: |
    # Differentially methylated positions (DMPs)

    The controls' counts show how many DMPs to expect without any treatment.

    ```galaxy
    history_dataset_display(output="Summary")
    ```

    ## The cut-point

    An area under the ROC curve near 0.5 means that the groups do not differ, and the DMPs are probably noise.

    ```galaxy
    history_dataset_as_image(output="Cut-point figure")
    ```

    ## The noise models

    In a control, the line should follow the data's tail. In a treatment, data far above the line are the signal.
    This figure shows the first 12 samples.

    ```galaxy
    history_dataset_as_image(output="Model figure")
    ```
