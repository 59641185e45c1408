"""The version of the way from a text to its results."""

# Raise it with any change of code or shipped data that changes what a method gives for some text: cleaning, words,
# tags, candidates, stems, pieces, a ranker or selection. Cached values and unfinished batches of another version are
# then made again. Weights need no new version, since their digest is in every key.
PIPELINE_VERSION = 5
