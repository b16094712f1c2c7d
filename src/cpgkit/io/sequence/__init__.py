"""FASTA files and genomes."""
