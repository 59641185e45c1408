"""Widgets and background jobs that the pages share."""
