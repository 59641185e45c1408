"""Extraction from many documents: the stream of results, their formats, and output that can be resumed."""
