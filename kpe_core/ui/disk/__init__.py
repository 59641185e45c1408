"""The Disk page, and the small disk of the Extract page."""
