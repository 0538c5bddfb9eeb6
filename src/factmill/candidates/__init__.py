"""The pairs that could be facts: their passages, bags, splits and labels."""
