version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /methylation-type.gxwf.yml
    testParameterFiles:
      - /methylation-type.gxwf-tests.yml
    authors:
      - name: cpgkit
