"""The cache, atomic files and versioned records."""
