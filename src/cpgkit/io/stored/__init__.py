"""The tables that the tools write and read again."""
