# For the cpgkit command and API. The Galaxy tools carry their own copy of the code, and need only environment.yml.
package:
  name: cpgkit
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"
  entry_points:
    - cpgkit = cpgkit.cli.process:launch

requirements:
  host:
    - python >=3.11
    - hatchling >=1.27
    - pip
  run:
    - python >=3.11
    - python-isal >=1.6
    - matplotlib-base >=3.11
    - numpy >=2.0
    - pandas >=2.2
    - polars >=1.44
    - pypdf >=5.0
    - pysam >=0.23
    - scipy >=1.15
    - threadpoolctl >=3.5
    - tqdm >=4.66
    - xopen >=2.0

test:
  source_files:
    - test-data/mosaic.fa.gz
  commands:
    - cpgkit cpgoe -f test-data/mosaic.fa.gz -o ratios.tsv
    - cpgkit kde ratios.tsv | grep mosaic

about:
  license: MIT
  license_file: LICENSE
  summary: Predict, compare and model DNA methylation
