"""Pictures in the Poincaré disk: of one document, of many, or of a tree of terms."""
