"""All the browser code, which is plain JavaScript with no build step."""
