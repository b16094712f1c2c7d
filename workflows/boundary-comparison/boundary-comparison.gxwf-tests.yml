- doc: In the simulated methylome, exons are more methylated than introns.
  job:
    Methylation calls: {class: File, path: test-data/leaf.cov.gz}
    Annotation: {class: File, path: test-data/genome.gff3.gz}
    Boundary: intron-exon
    Context: CG
    Sample name: leaf
    Bases on each side: 100
    Bases in each column: 10
  outputs:
    Matrix:
      asserts:
        - {that: has_n_columns, n: 21}
    Conclusion:
      asserts:
        - {that: has_text_matching, expression: 'higher\s+in\s+the\s+exon\s+than\s+in\s+the\s+intron'}
    Summary:
      asserts:
        - {that: has_line_matching, expression: 'paired\t\S+\t\S+\t0\.\d+\t0\.\d+\t.*\tleaf'}
    Figure:
      asserts:
        - {that: has_image_width, min: 600}
