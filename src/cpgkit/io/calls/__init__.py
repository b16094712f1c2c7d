"""Per-cytosine methylation calls, in the formats of the common callers."""
