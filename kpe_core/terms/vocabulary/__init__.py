"""Matching phrases to a controlled vocabulary."""
