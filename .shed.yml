# The owner and the two URLs are placeholders, and stand only here. See docs/publishing.rst.
owner: cpgkit
homepage_url: https://example.org/cpgkit
remote_repository_url: https://example.org/cpgkit

name: cpgkit
type: unrestricted
description: Predict, compare and model DNA methylation
long_description: |
  Finds the sites, regions and genes whose methylation differs between groups, summarises methylomes and draws
  profiles along genes. Predicts a species' type of DNA methylation from its genes (after Notos), compares methylation
  across boundaries free of Simpson's paradox (COMPARE), and models each individual's noise (after Methyl-IT).
categories:
  - Epigenetics
  - Sequence Analysis

# One flat repository of real files: Pulsar stages only what lies at or below a wrapper's folder.
include:
  - LICENSE
  - README.rst
  - {source: "tools/*.xml", strip_components: 1}
  - {source: "tools/*.xml.test", strip_components: 1}
  - "scripts/*.py"
  - "scripts/*.json"
  - {source: "src/cpgkit/**/*.py", strip_components: 1, destination: "scripts/"}
  - "test-data/**"
  - "tool-data/*.loc.sample"
  - {source: "tool-data/tool_data_table_conf.xml.sample", strip_components: 1}
