"""From text to words, tags and candidate phrases."""
