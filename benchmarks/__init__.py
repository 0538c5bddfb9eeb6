"""Measurements of accuracy, speed and memory. See docs/results.md and docs/speed.md."""
