"""The Learn page: six lessons on the disk and on HyperMatch."""
