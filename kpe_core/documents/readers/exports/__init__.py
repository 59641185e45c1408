"""Bibliographic exports. Each reader gives a row a record, with the columns of `rows.export_row`."""
