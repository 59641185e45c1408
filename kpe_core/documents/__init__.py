"""Documents, and the readers of files, corpora and named benchmarks."""
