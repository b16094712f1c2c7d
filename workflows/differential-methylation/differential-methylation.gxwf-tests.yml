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
  outputs:
    Model report:
      asserts:
        - {that: has_line_matching, expression: '(water|salt) [12]\t.*\t[wg]+[234]p', n: 4}
    Summary:
      asserts:
        - {that: has_line_matching, expression: 'water [12]\tcontrol\t(\S+\t){4}[12]?\d\t\d+\t\d+', n: 2}
        - {that: has_line_matching, expression: 'salt [12]\ttreatment\t(\S+\t){4}[6-9]\d\t\d+\t\d+', n: 2}
    DMPs:
      asserts:
        - {that: has_text, text: "salt 2\ttreatment\tchr1"}
    Cut-point figure:
      asserts:
        - {that: has_image_width, min: 600}
