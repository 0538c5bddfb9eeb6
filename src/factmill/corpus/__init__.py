"""Text by itself: sentences, passages, tokens and word vectors."""
