class: GalaxyWorkflow
label: Methylation type from sequences
doc: Predicts whether and how each species methylates its DNA, from the CpG o/e ratios of its transcripts.
license: MIT
release: "0.1"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Sequences:
    type: collection
    collection_type: list
    doc: One FASTA file of transcripts or coding sequences for each species, named as the species should appear.
    position: {left: 0, top: 0}
outputs:
  Ratios: {outputSource: CpGoe/ratios}
  Methylation types: {outputSource: KDEanalysis/methylation}
  Peaks: {outputSource: KDEanalysis/modes}
  Bootstrap: {outputSource: KDEanalysis/stability}
  Overview: {outputSource: KDEanalysis/overview}
  Densities: {outputSource: KDEanalysis/density}
steps:
  CpGoe:
    doc: Each sequence's CpG observed/expected ratio.
    tool_id: cpgkit_cpgoe
    tool_version: 0.1.0+galaxy0
    position: {left: 300, top: 0}
    state:
      source:
        measure: sequences
        fasta: {$link: Sequences}
      context: [CpG]
      advanced: {motifs: null, algorithm: "1", min_length: 200, detailed: false, shuffle: false, seed: 1, verbose: false}
    out:
      ratios: {rename: Ratios}
  KDEanalysis:
    doc: The peaks of each species' ratios, and its call.
    tool_id: cpgkit_kde
    tool_version: 0.1.0+galaxy0
    position: {left: 600, top: 0}
    state:
      ratios: {$link: CpGoe/ratios}
      resampling: {bootstrap: "yes", bootstrap_reps: 1500, conf_level: 0.95}
      classes: false
      mode_counts: false
      extra_outputs: [overview]
      figure_format: png
      advanced:
        column: null
        cutoff: 0.75
        frac_outl: 0.01
        min_dist: 0.2
        mode_mass: 0.01
        band_width: 1.06
        seed: 1
        no_warning_few_seqs: false
    out:
      methylation: {rename: Methylation types}
      modes: {rename: Peaks}
      stability: {rename: Bootstrap}
      overview: {rename: Overview}
      density: {rename: Densities}
report:
  markdown: |
    # Methylation type

    Methylated genes lose CpGs, and form a peak at low ratios. Unmethylated genes form one near 1. A species with
    both kinds is *mosaic*.

    ```galaxy
    history_dataset_as_image(output="Overview")
    ```

    ## The calls and their reasons

    ```galaxy
    history_dataset_display(output="Methylation types")
    ```

    ## Species by species

    This figure shows the first 12 species. CpG o/e reflects past methylation in the germline, so confirm an
    important call by bisulfite sequencing.

    ```galaxy
    history_dataset_as_image(output="Densities")
    ```
