"""The tagger: a large model labels a sample of the corpus, and a small one learns to tag it all."""
