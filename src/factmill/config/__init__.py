"""The parameters of a run: every stage's settings together, and the presets."""
