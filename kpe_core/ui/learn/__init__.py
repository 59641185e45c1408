"""The Learn page: nine lessons on the disk, HyperMatch and probing."""
