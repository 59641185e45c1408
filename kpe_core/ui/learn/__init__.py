"""The Learn page: seven lessons on the disk and on HyperMatch."""
