"""A module for each tool: read its inputs and run its analysis. The commands and Python users share these."""
