"""Documents, and the ways to get them."""
