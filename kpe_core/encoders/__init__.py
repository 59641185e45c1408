"""Finding, loading and running an encoder; its pieces and windows."""
