"""Bibliographic exports. Each reader gives a row a record, with the fields of `reference.Reference`."""
