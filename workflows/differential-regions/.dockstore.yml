version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /differential-regions.gxwf.yml
    testParameterFiles:
      - /differential-regions.gxwf-tests.yml
    authors:
      - name: cpgkit
