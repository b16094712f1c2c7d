# Written by `make lock` from tools/macros.xml.
name: cpgkit
channels:
  - conda-forge
  - bioconda
dependencies:
  - python=3.11
  - matplotlib-base=3.11.2
  - numpy=2.4.6
  - polars=1.44.2
  - pypdf=6.14.2
  - pysam=0.24.1
  - python-isal=1.8.0
  - scipy=1.17.1
  - xopen=2.1.0
  - font-ttf-noto-cjk=2.004
