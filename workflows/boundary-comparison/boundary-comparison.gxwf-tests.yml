- doc: In the simulated methylome, exons are more methylated than introns.
  job:
    Methylation calls: {class: File, path: test-data/calls.cov.gz}
    Annotation: {class: File, path: test-data/genome.gff3.gz}
    Boundary: intron-exon
    Bases on each side: 100
    Bases in each column: 10
  outputs:
    Matrix:
      asserts:
        - {that: has_n_columns, n: 21}
    Conclusion:
      asserts:
        - {that: has_text_matching, expression: 'methylation\s+rises\s+by\s+0\.\d+'}
    Summary:
      asserts:
        - {that: has_line_matching, expression: 'paired\t\S+\t\S+\t0\.\d+\t0\.\d+\t.*: matrix'}
    Figure:
      asserts:
        - {that: has_image_width, min: 600}
