"""JointGL (Liang et al. 2021)."""
