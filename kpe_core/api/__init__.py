"""The public names that join several folders."""
