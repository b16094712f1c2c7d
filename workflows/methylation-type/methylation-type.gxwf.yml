class: GalaxyWorkflow
label: Methylation type from sequences
doc: >-
  This workflow runs KDEanalysis on each species' transcripts, to predict whether and how the species methylates its
  DNA.
license: MIT
release: "0.2"
creator:
  - class: Organization
    name: cpgkit
tags: [methylation, epigenetics]
inputs:
  Sequences:
    type: collection
    collection_type: list
    doc: A FASTA file of transcripts or coding sequences for each species, named as the species should appear.
    position: {left: 0, top: 0}
outputs:
  Conclusion: {outputSource: KDEanalysis/conclusion}
  Methylation types: {outputSource: KDEanalysis/methylation}
  Overview: {outputSource: KDEanalysis/overview}
  Densities: {outputSource: KDEanalysis/density}
  Peaks: {outputSource: KDEanalysis/modes}
  Bootstrap: {outputSource: KDEanalysis/stability}
  Ratios: {outputSource: CpGoe/ratios}
  Notes: {outputSource: KDEanalysis/notes}
steps:
  KDEanalysis:
    doc: Each species' call. It reads the sequences itself, so that one bad file holds up no other.
    tool_id: cpgkit_kde
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 0}
    state:
      ratios: {$link: Sequences}
      naming: []
      column: null
      resampling: {bootstrap: 'yes', bootstrap_reps: 1500, conf_level: 0.95}
      classes: false
      gene_cutoff: null
      mode_counts: false
      extra_outputs: [overview]
      figure_format: png
      advanced:
        column: null
        id_column: null
        keep_copies: false
        cutoff: 0.75
        frac_outl: 0.01
        min_dist: 0.2
        mode_mass: 0.01
        band_width: 1.06
        seed: 1
        no_warning_few_seqs: false
  CpGoe:
    doc: Each sequence's CpG observed/expected ratio, for your own use.
    tool_id: cpgkit_cpgoe
    tool_version: 0.2.0+galaxy0
    position: {left: 300, top: 450}
    state:
      source:
        measure: sequences
        fasta: {$link: Sequences}
      context: [CpG]
      sample_name: null
      advanced:
        motifs: null
        algorithm: '1'
        min_length: 200
        detailed: false
        shuffle: false
        seed: 1
        verbose: false
    out:
      ratios: {rename: Ratios}
      notes: {hide: true}
report:
  markdown: |
    # Methylation type

    ```galaxy
    history_dataset_display(output="Conclusion")
    ```

    Methylated DNA slowly loses its CpGs, so a species' genes show whether it methylates them.

    - **mosaic**: some genes are methylated and others are not, as in many invertebrates.
    - **methylated**: nearly all are, as in vertebrates.
    - **unmethylated**: none shows a loss of CpG.
    - **inconclusive**: the evidence is too weak, or it disagrees.
    - **Ratio** (CpG o/e): a gene's CpGs over the number that chance would give. It is near 1 without methylation.
    - **Codon spread**: how much the genes differ in their loss of CpG, where the protein leaves the base free.

    ```galaxy
    history_dataset_as_image(output="Overview")
    ```

    ## Species by species

    This figure shows the first 12 species. Sequences reflect past methylation in the germline, so confirm an
    important call by bisulfite sequencing.

    ```galaxy
    history_dataset_as_image(output="Densities")
    ```

    ## Full results

    ```galaxy
    history_dataset_link(output="Methylation types", label="Every species' call and its evidence")
    ```

    ```galaxy
    history_dataset_link(output="Peaks", label="The peaks of the ratios")
    ```

    ```galaxy
    history_dataset_link(output="Notes", label="What was read and left out")
    ```
