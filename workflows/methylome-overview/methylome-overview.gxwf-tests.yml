- doc: The simulated mutant has lost the CG methylation of its genes.
  job:
    Methylation calls:
      class: Collection
      collection_type: list
      elements:
        - {class: File, identifier: wild type 1, path: test-data/plant_wt1.CX_report.txt.gz}
        - {class: File, identifier: wild type 2, path: test-data/plant_wt2.CX_report.txt.gz}
        - {class: File, identifier: mutant, path: test-data/plant_mutant.CX_report.txt.gz}
    Annotation: {class: File, path: test-data/plant.gff3}
    Context: all
    Unmethylated control: lambda
  outputs:
    Conclusion:
      asserts:
        - {that: has_text_matching, expression: 'mutant\s+is\s+an\s+outlier'}
    Sample levels:
      asserts:
        - {that: has_line_matching, expression: 'wild type \d\tCG\t0\.2\d+\t.*', n: 2}
        - {that: has_line_matching, expression: 'mutant\tCG\t0\.0[01]\d+\t.*'}
    Profile:
      asserts:
        - {that: has_line_matching, expression: 'wild type 1\tCG\tbody\t30\t\d+\t0\.[2-9]\d+\t.*'}
        - {that: has_line_matching, expression: 'mutant\tCG\tbody\t30\t\d+\t0\.0\d+\t.*'}
    Levels figure:
      asserts:
        - {that: has_image_width, min: 600}
    Profile figure:
      asserts:
        - {that: has_image_width, min: 600}
