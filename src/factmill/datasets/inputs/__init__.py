"""Users' formats. They are only ever read."""
