"""Protocols, intervals and paired tests, and the comparison of methods under them."""
