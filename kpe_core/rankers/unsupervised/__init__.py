"""The best mix of scorers that a search on validation data found."""
