"""The parts of the Layer sweep page."""
