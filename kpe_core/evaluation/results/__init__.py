"""The papers' tables, and the scores that ship with the package."""
