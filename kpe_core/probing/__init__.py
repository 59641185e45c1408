"""The layer sweep: JointGL on every layer and mix of an encoder, and what explains its scores."""
