"""The map of a collection: its themes, its vocabulary and its trends."""
