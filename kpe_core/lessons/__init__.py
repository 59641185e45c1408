"""What the lessons of the Learn page compute in Python. The rest of them runs in the browser, from ``web/``."""
