"""What every other folder stands on: errors, storage, the cache, progress, text tables and Ray."""
