"""Reduce a text to the document's own prose. A new kind of noise is one function in `steps.STEPS`, and one test."""
