- doc: In the simulated experiment, the treatments have many DMPs and the controls few.
  job:
    Reference:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: reference, path: test-data/reference.cov}
    Controls:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: water 1, path: test-data/control1.cov}
        - {class: File, identifier: water 2, path: test-data/control2.cov}
    Treatments:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: salt 1, path: test-data/treatment1.cov}
        - {class: File, identifier: salt 2, path: test-data/treatment2.cov}
    Genes: {class: File, path: test-data/experiment_genes.gff3}
    Context: CG
    Smallest change: 0.1
    False discovery rate: 0.05
  outputs:
    Model report:
      asserts:
        - {that: has_line_matching, expression: '(water|salt) [12]\t[wg]+[234]p\t.*', n: 4}
    Summary:
      asserts:
        - {that: has_line_matching, expression: 'water [12]\tcontrol\t[0-2]\t.*', n: 2}
        - {that: has_line_matching, expression: 'salt [12]\ttreatment\t[4-9]\d\t.*', n: 2}
    DMPs in genes:
      asserts:
        - {that: has_line_matching, expression: 'gene1\t.*', n: 4}
    DMPs:
      asserts:
        - {that: has_text, text: "salt 2\ttreatment\tchr1"}
    Figure:
      asserts:
        - {that: has_image_width, min: 600}
