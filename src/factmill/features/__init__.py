"""Tables as the numbers that the models read: encoded text, profiles and graph features."""
