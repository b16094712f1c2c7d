- doc: The simulated heat raises the methylation of gene16 and gene34, among others.
  job:
    Controls:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: cool 1, path: test-data/diff_control1.cov.gz}
        - {class: File, identifier: cool 2, path: test-data/diff_control2.cov.gz}
        - {class: File, identifier: cool 3, path: test-data/diff_control3.cov.gz}
    Treatments:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: hot 1, path: test-data/diff_heat1.cov.gz}
        - {class: File, identifier: hot 2, path: test-data/diff_heat2.cov.gz}
        - {class: File, identifier: hot 3, path: test-data/diff_heat3.cov.gz}
    Genes: {class: File, path: test-data/diff_genes.gff3}
    Context: CG
    Smallest change: 0.1
    False discovery rate: 0.05
    Sequences to leave out: lambda
  outputs:
    Conclusion:
      asserts:
        - {that: has_text_matching, expression: '\d+ regions'}
    Regions:
      asserts:
        - {that: has_line_matching, expression: 'chr1\t4\d{4}\t4\d{4}\t.*\tgene16\t0\t.*'}
        - {that: not_has_text, text: lambda}
    Ranked genes:
      asserts:
        - {that: has_line_matching, expression: 'gene34\t\d+\t0\.0\d+\t0\.[2-9]\d+\t.*'}
    Samples:
      asserts:
        - {that: has_line_matching, expression: 'hot \d\ttreatment\t.*', n: 3}
    Figure:
      asserts:
        - {that: has_image_width, min: 600}
