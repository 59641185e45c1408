"""The Poincaré ball, and layouts from the ball to the disk."""
