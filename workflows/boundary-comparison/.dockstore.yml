version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /boundary-comparison.gxwf.yml
    testParameterFiles:
      - /boundary-comparison.gxwf-tests.yml
    authors:
      - name: cpgkit
