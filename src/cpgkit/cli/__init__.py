"""A module for each command: parse the options, call the API, write the files."""
