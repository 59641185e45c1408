"""The one family of errors that a user can mend."""


class KpeError(Exception):
    """A mistake in the input or the set-up. Its message names the cause and the remedy."""
