"""Tables and command lines in which a user's text stays text."""
