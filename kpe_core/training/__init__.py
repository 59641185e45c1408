"""Training HyperMatch and its variants."""
