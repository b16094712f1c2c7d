- doc: Three simulated species, one of each type, keep their names and get their true calls.
  job:
    Sequences:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: bee, path: test-data/bee.fa.gz, filetype: fasta.gz}
        - {class: File, identifier: mouse, path: test-data/mouse.fa.gz, filetype: fasta.gz}
        - {class: File, identifier: fruit fly, path: test-data/fly.fa.gz, filetype: fasta.gz}
  outputs:
    Conclusion:
      asserts:
        - {that: has_text, text: 'bee: mosaic'}
    Ratios:
      element_tests:
        bee:
          asserts:
            - {that: has_text, text: CpG_oe}
    Methylation types:
      asserts:
        - {that: has_line_matching, expression: 'bee\t\d+\t2\tmosaic\t.*'}
        - {that: has_line_matching, expression: 'mouse\t\d+\t1\tmethylated\t.*'}
        - {that: has_line_matching, expression: 'fruit fly\t\d+\t1\tunmethylated\t.*'}
    Peaks:
      asserts:
        - {that: has_line_matching, expression: 'bee\t0\.4\d+\t\S+\t0\.4\d+\t0\.4\d+\tlow'}
    Bootstrap:
      asserts:
        - {that: has_line_matching, expression: 'fruit fly\t1\t.*'}
    Overview:
      asserts:
        - {that: has_image_width, min: 600}
