"""What every layer builds on, and that knows nothing of facts or text."""
