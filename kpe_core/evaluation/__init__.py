"""Protocols, intervals and paired tests."""
