"""The one runner that applies a function to many documents."""
