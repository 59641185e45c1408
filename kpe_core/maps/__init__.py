"""Pictures in the Poincaré disk, of one document or of many, and the browser code that draws them."""
