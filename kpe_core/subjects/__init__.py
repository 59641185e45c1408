"""Assigning subjects: the terms that a document is about, whether or not it uses them."""
