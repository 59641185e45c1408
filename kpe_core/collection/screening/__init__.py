"""Screening: rank the papers of a search, keep or drop each, and know when to stop."""
