"""HyperMatch (Song, Feng and Jing 2022): model, checkpoints and training."""
