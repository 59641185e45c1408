"""Phrases that stand by themselves: their places in the ball, their hierarchy, and a controlled vocabulary."""
