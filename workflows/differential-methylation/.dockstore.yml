version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /differential-methylation.gxwf.yml
    testParameterFiles:
      - /differential-methylation.gxwf-tests.yml
    authors:
      - name: cpgkit
