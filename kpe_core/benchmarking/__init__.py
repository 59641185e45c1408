"""Methods compared under one scorer: on any corpus, and beside the two papers' tables."""
