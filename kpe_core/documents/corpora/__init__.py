"""Labelled corpora by name."""
