version: 1.2
workflows:
  - name: main
    subclass: Galaxy
    publish: true
    primaryDescriptorPath: /methylome-overview.gxwf.yml
    testParameterFiles:
      - /methylome-overview.gxwf-tests.yml
    authors:
      - name: cpgkit
